#include "../frozen.h"

#include <neap/handle.h>
#include <neap/slots.h>
#include <neap/typed_table.h>

NEAP_TYPED_HANDLE(enemy_handle);
NEAP_TYPED_HANDLE(squad_handle);

typedef struct {
    enemy_handle target;
    squad_handle squad;
} enemy;
NEAP_TYPED_SLOTS_WITH_HANDLE(enemies, enemy, enemy_handle);

#define SQUAD_FIELDS(X) X(enemy, leader) X(squads_handle, rival)
NEAP_TYPED_TABLE_WITH_HANDLE(squads, SQUAD_FIELDS, squad_handle);

PIN_FUNCTION(enemies_get, enemy *(const enemies *, enemy_handle));
PIN_FUNCTION(squads_add, squad_handle(squads *, squads_row));

int main(void) {
    enemies all;
    squads teams;
    EXPECT(enemies_init(&all, 2, NULL) == NEAP_OK && squads_init(&teams, 2, NULL) == NEAP_OK);
    const enemies_handle hunter = enemies_add(&all), prey = enemies_add(&all);
    enemies_get(&all, hunter)->target = prey;
    EXPECT(enemies_remove(&all, enemies_get(&all, hunter)->target) && !enemies_get(&all, prey));

    const squad_handle red = squads_add(&teams, (squads_row){.leader.target = hunter});
    squads_add(&teams, (squads_row){.rival = red});
    EXPECT(squads_row_of(&teams, teams.rival[1]) == 0 &&
           neap_handle_equal(teams.leader[0].target.untyped, hunter.untyped));
    squads_destroy(&teams);
    enemies_destroy(&all);
}

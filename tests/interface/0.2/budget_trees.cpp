#include "../frozen.h"

#include <neap/cpp/arena.hpp>
#include <neap/cpp/budgets.hpp>
#include <neap/cpp/desc.hpp>
#include <neap/cpp/pool.hpp>
#include <string>

int main() {
    neap::budgets tree(4);
    EXPECT(tree && tree.result() == NEAP_OK && neap::budgets::bytes(4) > 0);
    neap::arena level(neap::desc("level", 1 << 20).budgets(tree));
    neap::pool<int> bullets(10, neap::desc("bullets").parent(level.as_parent()));
    neap::arena tools(neap::desc("tools", 1 << 20).budgets(tree.native()));
    EXPECT(tree.watch(tools.probe()) == NEAP_OK && tree.left_out() == 0 && tree.total().budget == 2 << 20);

    std::string outline;
    EXPECT(tree.walk([&](const neap_budget &row) {
        outline += std::string(row.depth, '/') + row.name + ";";
        return true;
    }));
    EXPECT(outline == "level;/bullets;tools;" && tree.print(stdout) && tree.print_json(stdout));
}

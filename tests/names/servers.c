// A debuginfod server gives names, and one that stalls is given up aloud. The server is the test's, on
// loopback.
#include "workbench.h"

#include <netinet/in.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

// Listens on a free port, and names it in DEBUGINFOD_URLS. Until someone accepts, that is a silent server.
static int open_server(int backlog) {
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t size = sizeof address;
    int server = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    require(bind(server, (struct sockaddr *)&address, size) == 0 && listen(server, backlog) == 0 &&
            getsockname(server, (struct sockaddr *)&address, &size) == 0);
    g_autofree char *url = g_strdup_printf("http://127.0.0.1:%d", ntohs(address.sin_port));
    g_autofree char *cache = g_canonicalize_filename("downloads", NULL);
    g_setenv("DEBUGINFOD_URLS", url, TRUE);
    g_setenv("DEBUGINFOD_CACHE_PATH", cache, TRUE);
    g_setenv("DEBUGINFOD_TIMEOUT", "2", TRUE);
    g_setenv("no_proxy", "127.0.0.1", TRUE);
    return server;
}

static void build_stripped_game(void) {
    must("mkdir symbols && gcc -g -Wl,--build-id=0x0123456789abcdef game.c -o symbols/full && "
         "strip symbols/full -o game");
}

TEST(record_and_layout_ask_no_server) {
    build_stripped_game();
    int server = open_server(16);
    record_game("");
    assert_refused(NEAP("layout", "game"), "no debug information");
    assert_int_equal(poll(&(struct pollfd){.fd = server, .events = POLLIN}, 1, 0), 0);
    close(server);
}

static void assert_given_up_aloud(void) {
    build_stripped_game();
    record_game("");
    outcome run = shell("timeout 60 \"$0\" report game.neap");
    assert_int_equal(run.status, 0);
    assert_has(run.err, "waiting for debug information from http://127.0.0.1:");
    assert_has(run.out, "stalled and was given up");
}

TEST(a_silent_server_is_asked_once) {
    int server = open_server(16);
    assert_given_up_aloud();
    close(accept(server, NULL, NULL));
    assert_int_equal(poll(&(struct pollfd){.fd = server, .events = POLLIN}, 1, 0), 0);
    close(server);
}

// With its queue full, the kernel drops further attempts to connect, as a firewall does.
TEST(a_server_that_takes_no_connection_is_given_up_too) {
    int server = open_server(0), filler = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    struct sockaddr address;
    socklen_t size = sizeof address;
    require(getsockname(server, &address, &size) == 0 && connect(filler, &address, size) == 0);
    assert_given_up_aloud();
    close(filler);
    close(server);
}

static void serve(int server, const char *file, size_t size) {
    for (int client; (client = accept(server, NULL, NULL)) >= 0; close(client)) {
        char request[4096] = "";
        bool has_it =
            read(client, request, sizeof request - 1) > 0 && strstr(request, "/0123456789abcdef/debuginfo");
        dprintf(client, "HTTP/1.0 %s\r\nContent-Length: %zu\r\n\r\n", has_it ? "200 OK" : "404 Not Found",
                has_it ? size : 0);
        if (has_it && write(client, file, size) < 0)
            break;
    }
}

TEST(a_server_that_has_the_file_gives_the_names) {
    build_stripped_game();
    record_game("");
    g_autofree char *file = NULL;
    size_t size;
    require(g_file_get_contents("symbols/full", &file, &size, NULL));
    int server = open_server(16);
    pid_t child = fork();
    require(child >= 0);
    if (child == 0) {
        alarm(60);
        serve(server, file, size);
        _exit(1);
    }
    outcome run = NEAP("report", "game.neap", "--json");
    kill(child, SIGKILL);
    waitpid(child, NULL, 0);
    close(server);
    assert_site(json_of(run), "spawn", "game.c");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        NAMES_TEST(record_and_layout_ask_no_server),
        NAMES_TEST(a_silent_server_is_asked_once),
        NAMES_TEST(a_server_that_takes_no_connection_is_given_up_too),
        NAMES_TEST(a_server_that_has_the_file_gives_the_names),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

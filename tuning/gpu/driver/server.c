/* The server is a shell command from the environment. It reads a line of JSON for each request and
 * writes one in reply, and ends when this process does. */
#include "driver.h"

#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#define COMMAND_VARIABLE "CLPOOL_PTX_SERVER"

static FILE *start_server(void)
{
    char *words[] = {"sh", "-c", getenv(COMMAND_VARIABLE), NULL};
    int ends[2];
    if (!words[2] || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return NULL;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    const bool started = posix_spawnp(NULL, words[0], &actions, NULL, words, environ) == 0;
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    FILE *replies = started ? fdopen(ends[0], "r") : NULL;
    if (!replies)
        close(ends[0]);
    return replies;
}

/* A server that has died must give an error, and not SIGPIPE. */
static bool send_text(FILE *server, const char *text)
{
    return send(fileno(server), text, strlen(text), MSG_NOSIGNAL) == (ssize_t)strlen(text);
}

json_t *ptx_ask_server(json_t *request)
{
    static FILE *server;
    if (!server)
        server = start_server();
    char *line = json_dumps(request, JSON_COMPACT);
    json_t *reply = server && line && send_text(server, line) && send_text(server, "\n")
                        ? json_loadf(server, JSON_DISABLE_EOF_CHECK, NULL)
                        : NULL;
    /* With its line's end unread, the server would see this process's exit as a broken pipe. */
    if (reply)
        (void)fgetc(server);
    free(line);
    json_decref(request);
    return reply ? reply : json_pack("{ss}", "error", "$" COMMAND_VARIABLE " gave no reply");
}

/* Is preloaded into Hydra's own process, and no other, for two things that Hydra has no flag for. */
#include "hydra/hydra.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#pragma GCC visibility push(default)

static char *warden;

/* Hydra gives its variables to the ranks. This module is the last of the list. */
__attribute__((constructor)) static void restore_variables(void) {
    char *others_end = strrchr(getenv("LD_PRELOAD") ?: "", ':');
    if (others_end)
        *others_end = '\0';
    else
        unsetenv("LD_PRELOAD");
    warden = getenv(HYDRA_WARDEN_VARIABLE);
    unsetenv(HYDRA_WARDEN_VARIABLE);
}

/* If its children kept the socket open after Hydra's death, a proxy could connect, and would wait for ever.
 */
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
int listen(int socket, int backlog) {
    fcntl(socket, F_SETFD, FD_CLOEXEC);
    return ((typeof(listen) *)dlsym(RTLD_NEXT, "listen"))(socket, backlog);
}

static void quote_for_shell(char *quoted, const char *word) {
    for (*quoted++ = '\''; *word; word++)
        quoted = stpcpy(quoted, *word == '\'' ? "'\\''" : (char[]){*word, '\0'});
    stpcpy(quoted, "'");
}

/* Puts the warden before a proxy's command, whether that runs here or follows a remote shell's words. */
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
int execvp(const char *file, char *const words[]) {
    size_t count = 0, proxy = 0;
    while (words[count])
        count++;
    while (proxy + 1 < count && strcmp(words[proxy + 1], "--control-port") != 0)
        proxy++;
    if (!warden || proxy + 1 >= count)
        return execvpe(file, words, environ);

    char quoted[4 * strlen(warden) + sizeof "''"], *longer[count + 3];
    quote_for_shell(quoted, warden);
    memcpy(longer, words, proxy * sizeof *words);
    longer[proxy] = *words[proxy] == '"' ? quoted : warden; /* Hydra quotes what a shell will read */
    longer[proxy + 1] = HYDRA_WARDEN_FLAG;
    memcpy(longer + proxy + 2, words + proxy, (count - proxy + 1) * sizeof *words);
    return execvpe(proxy ? file : warden, longer, environ);
}

/* Goes into each library of entry points, with the name of its module of taps. */
#include "diagnose/tap.h"

__attribute__((constructor)) static void install_taps(void) {
    tutti_tap_install(install_taps, TAP_MODULE);
}

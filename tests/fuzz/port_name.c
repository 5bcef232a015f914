/* The input is a port's name, and then the bytes of a card that gets such a name. Nothing is connected to. */
#include "fuzz.h"

#include "coll/port_name.h"

/* An address has one name, so what is accepted must hold that name. */
static void check_text(const char *text) {
    struct port_address address;
    if (port_name_read(text, &address))
        CHECK(strstr(text, port_name_write(&address).text));
}

static void check_address(struct input input) {
    struct port_address address, read;
    uint8_t place, character;
    TAKE(&input, place);
    TAKE(&input, character);
    TAKE(&input, address);
    struct port_name name = port_name_write(&address);
    CHECK(port_name_read(name.text, &read) && !memcmp(&read, &address, sizeof address));

    char *mistyped = &name.text[place % strlen(name.text)];
    bool is_same = *mistyped == (char)character;
    *mistyped = (char)character;
    CHECK_EQUAL(port_name_read(name.text, &read), is_same);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct input input = {data, size};
    char *text = text_of(input);
    check_text(text);
    check_address(input);
    free(text);
    return 0;
}

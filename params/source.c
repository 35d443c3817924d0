#include "params/source.h"

#include "base/error.h"
#include "base/log.h"
#include "base/text.h"

#ifdef HC_HAVE_LUA

#include <lauxlib.h>
#include <lualib.h>
#include <string.h>

// The files in params/lua; see tools/make/lua.mk.
extern const unsigned char hc_lua_host[], hc_lua_PVModule[];

// Leaves the params and the script's other output on the stack, or else a message.
static bool call_host(lua_State *lua, const char *path, const hc_buffer *script) {
    const char *host = (const char *)hc_lua_host;
    luaL_openlibs(lua);
    if (luaL_loadbuffer(lua, host, strlen(host), "=hypercol") != LUA_OK)
        return false;
    lua_pushstring(lua, path);
    lua_pushstring(lua, hc_buffer_text(script));
    lua_pushstring(lua, (const char *)hc_lua_PVModule);
    return lua_pcall(lua, 3, 2, 0) == LUA_OK;
}

static bool take_results(lua_State *lua, const char *path, hc_buffer *text) {
    size_t size, printed_size;
    const char *params = lua_tolstring(lua, -2, &size);
    const char *printed = lua_tolstring(lua, -1, &printed_size);
    if (printed[strspn(printed, " \t\r\n")] != '\0')
        hc_info("%.*s", (int)printed_size - hc_ends_with(printed, "\n"), printed);
    if (strlen(params) != size)
        return hc_fail("%s: the params that it makes hold a zero byte", path);
    text->size = 0;
    return hc_buffer_append(text, params, size);
}

// Replaces the script by the params that it makes.
static bool run_script(const char *path, hc_buffer *text) {
    lua_State *lua = luaL_newstate();
    if (!lua)
        return hc_fail("out of memory");
    bool ok = call_host(lua, path, text) ? take_results(lua, path, text)
                                         : hc_fail("%s", luaL_tolstring(lua, -1, NULL));
    lua_close(lua);
    return ok;
}

#else

static bool run_script(const char *path, hc_buffer *text) {
    (void)text;
    return hc_fail("%s is a Lua script, but this build has no Lua. Install Lua 5.4 (make deps) and "
                   "run make again, or print the params first: lua %s > model.params",
                   path, path);
}

#endif

bool hc_is_params_script(const char *path) {
    return hc_ends_with(path, ".lua");
}

bool hc_read_params_text(const char *path, hc_buffer *text) {
    return hc_text_read(path, text) && (!hc_is_params_script(path) || run_script(path, text));
}

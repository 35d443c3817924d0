# params/lua/NAME.lua is built in as the C string hc_lua_NAME.

OBJECTS += $(patsubst %.lua,$(BUILD)/obj/%.o,$(wildcard params/lua/*.lua))

$(BUILD)/obj/params/lua/%.o: params/lua/%.lua $(BUILD)/flags
	@mkdir -p $(@D)
	@echo "cc $<"
	@{ echo 'const unsigned char hc_lua_$*[] = {'; od -An -v -tu1 $< | sed 's/[0-9][0-9]*/&,/g'; \
	   echo '0};'; } > $(@:.o=.c)
	@$(MPICC) $(SHAREABLE) $(CFLAGS) -c $(@:.o=.c) -o $@

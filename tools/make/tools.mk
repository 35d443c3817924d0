# `hypercol new` carries these examples within it, where the compiler's lists do not see them.
$(BUILD)/obj/app/tools/new.o: sandbox/cosmoflow/small.params sandbox/cosmoflow/small.ini \
                              sandbox/cosmoflow/infer.params

# Rewrites the page that a test compares with the parameter tables.
.PHONY: reference
reference: $(BUILD)/hypercol
	$< describe --all > $(BUILD)/reference.md
	cp $(BUILD)/reference.md docs/reference.md

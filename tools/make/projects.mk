# `hypercol new` carries these examples within it, where the compiler's lists do not see them.
$(BUILD)/obj/app/tools/new.o: sandbox/lca/lca.params sandbox/cosmoflow/small.params \
                              sandbox/cosmoflow/small.ini sandbox/cosmoflow/infer.params

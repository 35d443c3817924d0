# make package: the Python package's library and program, for tools/package/hook.py.
# make wheel: a wheel that needs no compiler, MPI or other library. `sh tools/deps.sh wheel` first.
# make test-package: installs that wheel, and a build from source, as users would.
# make conda: a conda package, by rattler-build, for the version of Python that PYTHON has.

PACKAGE = $(BUILD)/package
WHEEL_TOOLS = $(abspath $(BUILD))/wheel-tools
WHEEL_BUILD = $(BUILD)/serial

.PHONY: package package-needs wheel test-package conda

package: $(PACKAGE)/hypercol

# pip's users have run no `make deps`, so they are told what is missing before anything compiles.
package-needs:
	@set -- $(LACKING); [ $$# = 0 ] || { echo 'To build hypercol, please install:'; \
	    printf '  %s\n' "$$@"; echo 'docs/install.md shows a way without root.'; exit 1; } >&2
ifneq ($(filter package,$(MAKECMDGOALS)),)
$(BUILD)/flags: | package-needs
endif

$(BUILD)/obj/app/main_in_library.o: app/main.c $(BUILD)/flags
	@mkdir -p $(@D)
	@$(COMPILE) -Dmain=hypercol_main -fvisibility=default -Wno-missing-prototypes -c $< -o $@

$(PACKAGE)/$(SONAME): $(BUILD)/obj/app/main_in_library.o $(SHARED_PARTS)
	@mkdir -p $(@D)
	@$(LINK_SHARED) -s

$(PACKAGE)/hypercol: tools/package/command.c $(PACKAGE)/$(SONAME)
	@$(LINK) -s $^ -Wl,-rpath,'$$ORIGIN' -o $@
	@$(SAY_LEFT_OUT)

$(WHEEL_TOOLS)/bin/auditwheel: tools/package/requirements.txt
	@$(PYTHON) -m venv $(WHEEL_TOOLS)
	@$(WHEEL_TOOLS)/bin/pip install --quiet --disable-pip-version-check -r $<
	@touch $@

# libhdf5 stays out, since it would bring libcurl, OpenSSL, Kerberos and LDAP along.
wheel: $(WHEEL_TOOLS)/bin/auditwheel
	@rm -rf $(BUILD)/wheel $(WHEEL_BUILD)/*.whl
	@HYPERCOL_BUILD=$(WHEEL_BUILD) MPICC=none HDF5_LIBS= \
	    $(WHEEL_TOOLS)/bin/hatchling build --target wheel --directory $(WHEEL_BUILD)
	@$< repair --wheel-dir $(BUILD)/wheel $(WHEEL_BUILD)/*.whl

test-package: wheel $(BUILD)/hypercol
	@$(PYTEST) -n 0 tests/package

conda:
	HYPERCOL_VERSION=$(VERSION) rattler-build build --recipe tools/package/recipe.yaml \
	    --channel conda-forge --output-dir $(BUILD)/conda \
	    --variant python=$$($(PYTHON) -c 'import sysconfig; print(sysconfig.get_python_version())')

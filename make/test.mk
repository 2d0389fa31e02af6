# Each tests/**/test_*.c is a cmocka program. `make test ONLY=row/` runs those whose path matches.
TEST_SOURCES := $(sort $(shell find tests -name 'test_*.c' | grep -E -- '$(or $(ONLY),.)'))
TEST_PROGRAMS := $(patsubst %.c,$(BUILD)/%,$(TEST_SOURCES))
TEST_SUPPORT := $(BUILD)/obj/libsupport.a

.PHONY: test test-programs
test:
	@scripts/packages.sh install build test
	@$(MAKE) -j$(JOBS) test-programs
	@SFBULK_BUILD=$(abspath $(BUILD)) scripts/run-tests.sh $(TEST_PROGRAMS)

test-programs: all $(TEST_PROGRAMS)

$(TEST_SUPPORT): $(call objects,tests/support)
	@rm -f $@
	@$(AR) rcsT $@ $^

$(BUILD)/tests/%: $(BUILD)/obj/tests/%.o $(TEST_SUPPORT) $(CORE)
	@mkdir -p $(@D)
	@$(LINK) $(filter %.o,$^) $(filter %.a,$^) $(CORE_LIBS) $(ORG_LIBS) -lcmocka

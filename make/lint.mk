# `make lint` checks everything; `make lint ONLY=row/` the files whose path matches.
LINT_FILES := $(sort $(shell find . \( -name build -o -name node_modules -o -name .git \) -prune -o \
	-name '*.[ch]' -printf '%P\n' | grep -E -- '$(or $(ONLY),.)'))
TIDY_TARGETS := $(addprefix tidy/,$(filter %.c,$(LINT_FILES)))
# The analyzer's default budget would take CI past its time limit.
TIDY_BUDGET := -Xclang -analyzer-config -Xclang max-nodes=10000

.PHONY: format lint $(TIDY_TARGETS)
format:
	@clang-format -i $(LINT_FILES)

lint:
	@scripts/packages.sh install build test lint
	@clang-format --dry-run --Werror $(LINT_FILES)
	@scripts/check-includes.sh
	@shellcheck .ci/run $$(find . -name "*.sh" -not -path "*/node_modules/*" -not -path "./build/*")
	@$(MAKE) -k -j$(JOBS) $(TIDY_TARGETS)

$(TIDY_TARGETS): tidy/%:
	@clang-tidy --quiet $* -- $(SF_CPPFLAGS) $(TIDY_BUDGET) -fno-caret-diagnostics

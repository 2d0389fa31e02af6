# `make interop` checks the stand-in and sfbulk against jsforce, which `make jsforce` installs.
# The pinned release is the last that runs on Debian 12's Node.js.
JSFORCE := tests/interop

.PHONY: interop jsforce
interop: jsforce
	@scripts/packages.sh install build
	@$(MAKE) -j$(JOBS) all
	@SFBULK_BUILD=$(abspath $(BUILD)) node $(JSFORCE)/interop.js

jsforce: $(JSFORCE)/node_modules/.package-lock.json

$(JSFORCE)/node_modules/.package-lock.json: $(JSFORCE)/package-lock.json
	@{ command -v node && command -v npm; } >/dev/null || scripts/packages.sh install node
	@cd $(JSFORCE) && npm ci --ignore-scripts --no-audit --no-fund

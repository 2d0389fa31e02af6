# Loads samples/demo into a stand-in org, and shows the three streams.
.PHONY: demo
demo:
	@scripts/packages.sh install build
	@$(MAKE) -j$(JOBS) all
	@PATH="$(abspath $(BUILD)):$$PATH" samples/demo/demo.sh

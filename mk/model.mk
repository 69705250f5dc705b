MODEL_HISTORIES ?= 100000
MODEL_FIRST ?= 0

.PHONY: test-model test-model-share

# Under the race detector the unit tests play only a few histories.
ifneq ($(RACE),)
test: test-model-share
endif

test-model-share:
	go test ./internal/model

# See docs/contributing/testing.md, "The model test".
test-model:
	go test ./internal/model -run TestAnUpdate -count=1 -timeout=0 -v -histories=$(MODEL_HISTORIES) -first=$(MODEL_FIRST)

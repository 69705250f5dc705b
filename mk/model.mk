MODEL_HISTORIES ?= 100000
MODEL_FIRST ?= 0

.PHONY: test-model test-model-auto test-model-share

# Under the race detector the unit tests play only a few histories.
ifneq ($(RACE),)
test: test-model-share
endif

test-model-share:
	go test ./internal/model

# See docs/contributing/testing.md, "The model test".
test-model:
	go test ./internal/model -run TestAnUpdate -count=1 -timeout=0 -v -histories=$(MODEL_HISTORIES) -first=$(MODEL_FIRST)

# Half of the histories have no rules, and half have auto beside rules.
test-model-auto:
	go test ./internal/model -run TestAuto -count=1 -timeout=0 -v -histories=$(MODEL_HISTORIES) -first=$(MODEL_FIRST)

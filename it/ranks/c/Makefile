# make OUT=dir [VERBS=1] builds dir/rank.
OUT ?= target
INCLUDE ?= ../../../testkit/include
CFLAGS ?= -O1 -g

SOURCES := $(filter-out verbs.c,$(wildcard *.c))
ifeq ($(VERBS),1)
SOURCES += verbs.c
override CPPFLAGS += -DWITH_VERBS
override LDLIBS += -libverbs
endif

# Phony, because a change of VERBS changes no file.
.PHONY: $(OUT)/rank
$(OUT)/rank:
	mkdir -p $(OUT)
	$(CC) -std=c11 -D_GNU_SOURCE -Wall -Wextra -Werror -pthread -I. -I$(INCLUDE) \
		$(CPPFLAGS) $(CFLAGS) -o $@ $(SOURCES) $(LDLIBS)

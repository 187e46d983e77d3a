# make OUT=dir [VERBS=1] builds dir/rank. Use one dir for each value of VERBS.
OUT ?= target
INCLUDE ?= ../../../testkit/include
CFLAGS ?= -O1 -g

SOURCES := $(filter-out verbs.c,$(wildcard *.c))
ifeq ($(VERBS),1)
SOURCES += verbs.c
override CPPFLAGS += -DWITH_VERBS
override LDLIBS += -libverbs
endif

$(OUT)/rank: $(SOURCES) $(wildcard *.h) defects.def $(INCLUDE)/comms_rank.h
	mkdir -p $(OUT)
	$(CC) -std=c11 -D_GNU_SOURCE -Wall -Wextra -Werror -pthread -I. -I$(INCLUDE) \
		$(CPPFLAGS) $(CFLAGS) -o $@ $(SOURCES) $(LDLIBS)

# make OUT=dir builds dir/libnccl-net-vN.so, each with the one table of ABI vN.
# With VERBS=1 their data moves over RDMA. Use one dir for each value of VERBS.
OUT ?= target
VERSIONS ?= 6 7 8 9 10 11 12
CFLAGS ?= -O1 -g

SHARED := acceptor address cookie defects failure limit link tcp thread
ifeq ($(VERBS),1)
SHARED += verbs
override CPPFLAGS += -DWITH_VERBS
override LDLIBS += -libverbs
endif
SOURCES := $(wildcard *.c) $(SHARED:%=../c/%.c)

.PHONY: all
all: $(VERSIONS:%=$(OUT)/libnccl-net-v%.so)

$(OUT)/libnccl-net-v%.so: $(SOURCES) $(wildcard *.h *.def ../c/*.h)
	mkdir -p $(OUT)
	$(CC) -std=c11 -D_GNU_SOURCE -Wall -Wextra -Werror -I. -I../c -DABI=$* \
		-shared -fPIC -fvisibility=hidden -Wl,-z,defs $(CPPFLAGS) $(CFLAGS) -o $@ $(SOURCES) $(LDLIBS)

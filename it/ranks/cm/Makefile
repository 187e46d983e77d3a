# make OUT=dir builds dir/rank and dir/stream.
OUT ?= target
INCLUDE ?= ../../../testkit/include

all: $(OUT)/rank $(OUT)/stream

$(OUT)/%: %.c link.c link.h $(INCLUDE)/comms_rank.h
	mkdir -p $(OUT)
	$(CC) -std=c11 -D_GNU_SOURCE -g -Wall -Wextra -Werror -pthread -I$(INCLUDE) \
		-o $@ $< link.c -lrdmacm -libverbs

# Needs Debian's libgloo-dev. In a copy, put comms_rank.h beside rank.cc.
INCLUDE ?= ../../../testkit/include

target/rank: rank.cc
	mkdir -p target
	$(CXX) -std=c++17 -Wall -Wextra -Werror -pthread -I$(INCLUDE) -o $@ $< -lgloo

# llama-cpp-python forces llama.cpp's "common" library on, yet never loads it.
# A normal variable hides the forced cache entry, which saves minutes of compiling.
set(LLAMA_BUILD_COMMON OFF)

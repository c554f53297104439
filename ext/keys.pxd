# Hashing, and a fixed-size map from 64-bit keys to indices. The key 0 means "none".

from libc.stdint cimport int32_t, uint64_t
from libc.stdlib cimport calloc, free


cdef struct Slot:
    uint64_t key
    int32_t value

cdef struct KeyMap:
    Slot* slots
    uint64_t mask


cdef inline uint64_t mix(uint64_t x) noexcept nogil:
    """The finaliser of SplitMix64."""
    x = (x ^ (x >> 30)) * 0xBF58476D1CE4E5B9ULL
    x = (x ^ (x >> 27)) * 0x94D049BB133111EBULL
    return x ^ (x >> 31)


cdef inline uint64_t combine(uint64_t first, uint64_t second) noexcept nogil:
    """The key of an ordered pair. Weights are stored under these keys: changing this breaks them."""
    return mix(first * 0x9E3779B97F4A7C15ULL + second + 1)


cdef inline void* zeroed(Py_ssize_t count, size_t size) except NULL nogil:
    cdef void* memory = calloc(count + 1, size)
    if memory == NULL:
        with gil:
            raise MemoryError()
    return memory


cdef inline int open_map(KeyMap* keys, Py_ssize_t most_keys) except -1 nogil:
    cdef Py_ssize_t size = 8
    while size < 2 * most_keys:
        size *= 2
    keys.mask = size - 1
    keys.slots = <Slot*>zeroed(size, sizeof(Slot))
    return 0


cdef inline void close_map(KeyMap* keys) noexcept nogil:
    free(keys.slots)
    keys.slots = NULL


cdef inline Slot* find_slot(const KeyMap* keys, uint64_t key) noexcept nogil:
    cdef uint64_t at = ((key * 0x9E3779B97F4A7C15ULL) >> 32) & keys.mask
    while keys.slots[at].key != 0 and keys.slots[at].key != key:
        at = (at + 1) & keys.mask
    return &keys.slots[at]


cdef inline int32_t get(const KeyMap* keys, uint64_t key) noexcept nogil:
    """The value stored under `key`, or -1."""
    cdef Slot* slot = find_slot(keys, key)
    return slot.value if slot.key != 0 else -1


cdef inline int32_t put(KeyMap* keys, uint64_t key, int32_t value) noexcept nogil:
    """Store `value`, and return the value that it replaces, or -1."""
    cdef Slot* slot = find_slot(keys, key)
    cdef int32_t before = slot.value if slot.key != 0 else -1
    slot.key = key
    slot.value = value
    return before

# The entity factor F, on statistics that can be added and taken away.
#
#   log F = w_a · log Σ_s prior(s) Π_m emission_m(s)                         attributes
#         + w_h · log [Γ(α) / Γ(N + α) · Π_k Γ(n_k + base_k) / Γ(base_k)]    heads
#         + w_i · log [1 + Σ_c base_c (exp(Σ_m value_m(c)) − 1)]             identity
#         − Σ_channels w_channel · (distinct keys − 1)                       exclusive labels
#         − Σ_conflicts penalty                                              pairs kept apart

from libc.math cimport exp, expf, isfinite, lgamma, log, logf
from libc.stdint cimport int32_t, uint64_t
from libc.stdlib cimport free, realloc
from libc.string cimport memcpy, memmove, memset

from keys cimport zeroed
from mention cimport STATES


cdef enum:
    HEADS, IDENTITY, FIRST_EXCLUSIVE
    CHANNELS = 8

cdef struct Evidence:
    uint64_t key
    float value
    float base
    int32_t mention
    int32_t channel

cdef struct Entry:
    uint64_t key  # its top three bits are the channel
    double value
    float base
    int32_t count

cdef struct Entity:
    double log_emission[STATES]
    float belief[STATES]  # P(state | mentions), when `fresh`
    bint fresh
    int32_t size
    int32_t heads
    int32_t distinct[CHANNELS]
    int32_t length
    int32_t capacity
    Entry* entries  # in order of key

cdef struct Factors:
    Py_ssize_t count
    Entity* own  # each mention alone
    double log_prior[STATES]
    float inverse_prior[STATES]
    double attribute_weight
    double weights[CHANNELS]
    double concentration
    int32_t most_keys  # in one channel of one entity
    Py_ssize_t conflict_count
    int32_t* first_conflict  # of each mention, as the later of a pair; -1 for none
    int32_t* next_conflict
    int32_t* earlier
    float* penalties


cdef inline int channel_of(uint64_t key) noexcept nogil:
    return key >> 61


cdef inline void clear(Entity* entity) noexcept nogil:
    memset(entity.log_emission, 0, sizeof(entity.log_emission))
    memset(entity.distinct, 0, sizeof(entity.distinct))
    entity.fresh = False
    entity.size = entity.heads = entity.length = 0


cdef inline void free_entities(Entity* entities, Py_ssize_t count) noexcept nogil:
    cdef Py_ssize_t i
    if entities != NULL:
        for i in range(count):
            free(entities[i].entries)
        free(entities)


cdef inline int32_t position(const Entity* entity, uint64_t key) noexcept nogil:
    """Where `key` stands, or would stand."""
    cdef int32_t low = 0, high = entity.length, middle
    while low < high:
        middle = (low + high) // 2
        if entity.entries[middle].key < key:
            low = middle + 1
        else:
            high = middle
    return low


cdef inline Entry* find_entry(const Entity* entity, uint64_t key) noexcept nogil:
    cdef int32_t at = position(entity, key)
    return &entity.entries[at] if at < entity.length and entity.entries[at].key == key else NULL


cdef inline int add_entry(const Factors* f, Entity* entity, const Entry* entry) except -1 nogil:
    cdef int32_t at = position(entity, entry.key)
    cdef int channel = channel_of(entry.key)
    cdef Entry* grown
    if at < entity.length and entity.entries[at].key == entry.key:
        entity.entries[at].count += entry.count
        entity.entries[at].value += entry.value
    elif entity.distinct[channel] >= f.most_keys:
        return 0  # the cap keeps a sweep linear in the number of mentions
    else:
        if entity.length == entity.capacity:
            grown = <Entry*>realloc(entity.entries, (2 * entity.capacity + 4) * sizeof(Entry))
            if grown == NULL:
                with gil:
                    raise MemoryError()
            entity.entries = grown
            entity.capacity = 2 * entity.capacity + 4
        memmove(&entity.entries[at + 1], &entity.entries[at], (entity.length - at) * sizeof(Entry))
        entity.entries[at] = entry[0]
        entity.length += 1
        entity.distinct[channel] += 1
    if channel == HEADS:
        entity.heads += entry.count
    return 0


cdef inline int add(const Factors* f, Entity* entity, const Entity* part) except -1 nogil:
    cdef int k
    entity.fresh = entity.size == 0 and part.fresh
    if entity.fresh:
        memcpy(entity.belief, part.belief, sizeof(entity.belief))
    for k in range(STATES):
        entity.log_emission[k] += part.log_emission[k]
    entity.size += part.size
    for k in range(part.length):
        add_entry(f, entity, &part.entries[k])
    return 0


cdef inline void remove(Entity* entity, const Entity* part) noexcept nogil:
    cdef int k
    cdef int32_t taken
    cdef Entry* entry
    for k in range(STATES):
        entity.log_emission[k] -= part.log_emission[k]
    entity.size -= part.size
    entity.fresh = False
    for k in range(part.length):
        entry = find_entry(entity, part.entries[k].key)
        if entry == NULL:
            continue  # lost to the cap
        taken = min(entry.count, part.entries[k].count)
        entry.count -= taken
        entry.value -= part.entries[k].value
        if channel_of(entry.key) == HEADS:
            entity.heads -= taken
        if entry.count == 0:
            entity.distinct[channel_of(entry.key)] -= 1
            entity.length -= 1
            memmove(entry, entry + 1, (entity.length - (entry - entity.entries)) * sizeof(Entry))


cdef inline const float* belief(const Factors* f, Entity* entity) noexcept nogil:
    """P(s | mentions) ∝ prior(s) Π_m emission_m(s)."""
    cdef int s
    cdef double most = -1e300
    cdef float gap, total = 0
    if not entity.fresh:
        for s in range(STATES):
            most = max(most, entity.log_emission[s] + f.log_prior[s])
        for s in range(STATES):
            gap = entity.log_emission[s] + f.log_prior[s] - most
            # The floor keeps products of two beliefs clear of slow subnormal numbers.
            entity.belief[s] = expf(gap) if gap > -40 else 4e-18
            total += entity.belief[s]
        total = 1 / total
        for s in range(STATES):
            entity.belief[s] *= total
        entity.fresh = True
    return entity.belief


cdef inline float agreement(const float* a, const float* b, const float* inverse_prior) noexcept nogil:
    """Σ_s a(s) b(s) / prior(s): the attribute factor of a union over those of its two parts."""
    cdef float lanes[4]
    cdef int s, k
    for k in range(4):
        lanes[k] = 0
    for s in range(0, STATES, 4):
        for k in range(4):
            lanes[k] += a[s + k] * b[s + k] * inverse_prior[s + k]
    return lanes[0] + lanes[1] + lanes[2] + lanes[3]


cdef inline double log_urn_gain(int32_t a, int32_t b, double base) noexcept nogil:
    """log [Γ(a + b + base) Γ(base) / (Γ(a + base) Γ(b + base))]."""
    if a == 1 or b == 1:
        return log((a + b - 1 + base) / base)
    return lgamma(a + b + base) + lgamma(base) - lgamma(a + base) - lgamma(b + base)


cdef inline double log_identity(const Entity* a, const Entity* b) noexcept nogil:
    """The identity factor of `a`, together with `b` unless that is NULL."""
    cdef const Entity* sides[2]
    cdef const Entry* entry
    cdef const Entry* twin
    cdef double value, most = 0, total = 0, rest = 1
    cdef int side, k
    sides[0], sides[1] = a, b
    for side in range(1 if b == NULL else 2):
        for k in range(sides[side].distinct[IDENTITY]):
            entry = &sides[side].entries[sides[side].distinct[HEADS] + k]
            twin = NULL if b == NULL else find_entry(sides[1 - side], entry.key)
            if twin != NULL and side == 1:
                continue
            value = entry.value + (0 if twin == NULL else twin.value)
            if value > most:
                total *= exp(most - value)
                most = value
            total += entry.base * exp(value - most)
            rest -= entry.base
    return most + log(max(total + rest * exp(-most), 1e-300))


cdef inline double log_merge_gain(const Factors* f, Entity* a, Entity* b) noexcept nogil:
    """log F(a + b) − log F(a) − log F(b), but for conflicts, which are not statistics."""
    cdef double gain = 0
    cdef const Entry* twin
    cdef int k, channel
    if f.attribute_weight != 0:
        gain = f.attribute_weight * logf(agreement(belief(f, a), belief(f, b), f.inverse_prior))
    if a.length == 0 or b.length == 0:
        return gain
    if a.length > b.length:
        a, b = b, a
    for k in range(a.length):
        channel = channel_of(a.entries[k].key)
        twin = NULL if channel == IDENTITY else find_entry(b, a.entries[k].key)
        if twin != NULL and channel == HEADS:
            gain += f.weights[HEADS] * log_urn_gain(a.entries[k].count, twin.count, twin.base)
        elif twin != NULL:
            gain += f.weights[channel]
    if a.heads and b.heads:
        gain -= f.weights[HEADS] * log_urn_gain(a.heads, b.heads, f.concentration)
    if a.distinct[IDENTITY] and b.distinct[IDENTITY]:
        gain += f.weights[IDENTITY] * (
            log_identity(a, b) - log_identity(a, NULL) - log_identity(b, NULL)
        )
    for channel in range(FIRST_EXCLUSIVE, CHANNELS):
        if a.distinct[channel] and b.distinct[channel]:
            gain -= f.weights[channel]
    return gain


cdef inline int open_factors(Factors* f, object factors, int32_t most_keys) except -1:
    """Check a `model.factors.Factors` and copy it into `f`, which must be zeroed and later closed."""
    cdef const float[:, ::1] emissions = factors.log_emissions
    cdef const float[::1] prior = factors.state_prior
    cdef const double[::1] weights = factors.channel_weights
    cdef Py_ssize_t i, k
    if emissions is None or prior is None or weights is None:
        raise ValueError("The entity factors lack an array.")
    if emissions.shape[1] != STATES or prior.shape[0] != STATES or weights.shape[0] != CHANNELS:
        raise ValueError(f"The entity factors need {STATES} states and {CHANNELS} channels.")
    f.attribute_weight = factors.attribute_weight
    f.concentration = factors.head_concentration
    f.most_keys = most_keys
    cdef bint valid = isfinite(f.attribute_weight) and 0 < f.concentration < 1e30
    for k in range(CHANNELS):
        f.weights[k] = weights[k]
        valid &= isfinite(weights[k]) != 0
    for k in range(STATES):
        valid &= 0 < prior[k] <= 1
        f.log_prior[k] = log(prior[k])
        f.inverse_prior[k] = 1 / prior[k]
    f.own = <Entity*>zeroed(emissions.shape[0], sizeof(Entity))
    f.count = emissions.shape[0]
    for i in range(f.count):
        f.own[i].size = 1
        for k in range(STATES):
            f.own[i].log_emission[k] = emissions[i, k]
            valid &= isfinite(emissions[i, k]) != 0
        belief(f, &f.own[i])
    if not valid:
        raise ValueError("The entity factors must be finite, and their priors above zero.")
    read_evidence(f, factors.evidence)
    read_conflicts(f, factors.conflicts, factors.conflict_penalties)
    return 0


cdef inline int read_evidence(Factors* f, const Evidence[::1] evidence) except -1:
    cdef const Evidence* row
    cdef Entry entry
    cdef Py_ssize_t i
    if evidence is None:
        raise ValueError("The entity factors lack their evidence.")
    for i in range(evidence.shape[0]):
        row = &evidence[i]
        if not (0 <= row.mention < f.count and 0 <= row.channel < CHANNELS):
            raise ValueError(f"Evidence row {i} names a mention or a channel that does not exist.")
        if not (0 < row.base < 1e30 and isfinite(row.value)):
            raise ValueError(f"Evidence row {i} needs a finite value and a base above zero.")
        if f.weights[row.channel] != 0:
            entry.key = (<uint64_t>row.channel << 61) | (row.key & 0x1FFFFFFFFFFFFFFFULL)
            entry.value, entry.base, entry.count = row.value, row.base, 1
            add_entry(f, &f.own[row.mention], &entry)
    return 0


cdef inline int read_conflicts(
    Factors* f, const int32_t[:, ::1] pairs, const float[::1] penalties
) except -1:
    cdef Py_ssize_t c
    cdef int32_t early, late
    if pairs is None or penalties is None or pairs.shape[1] != 2 or len(pairs) != len(penalties):
        raise ValueError("Conflicts are pairs of mentions, with one penalty each.")
    f.conflict_count = pairs.shape[0]
    f.first_conflict = <int32_t*>zeroed(f.count, sizeof(int32_t))
    f.next_conflict = <int32_t*>zeroed(f.conflict_count, sizeof(int32_t))
    f.earlier = <int32_t*>zeroed(f.conflict_count, sizeof(int32_t))
    f.penalties = <float*>zeroed(f.conflict_count, sizeof(float))
    memset(f.first_conflict, -1, f.count * sizeof(int32_t))
    for c in range(f.conflict_count):
        early, late = min(pairs[c, 0], pairs[c, 1]), max(pairs[c, 0], pairs[c, 1])
        if not (0 <= early < late < f.count and isfinite(penalties[c])):
            raise ValueError(f"Conflict {c} needs two different mentions and a finite penalty.")
        f.earlier[c], f.penalties[c] = early, penalties[c]
        f.next_conflict[c] = f.first_conflict[late]
        f.first_conflict[late] = c
    return 0


cdef inline void close_factors(Factors* f) noexcept nogil:
    free_entities(f.own, f.count)
    free(f.first_conflict)
    free(f.next_conflict)
    free(f.earlier)
    free(f.penalties)

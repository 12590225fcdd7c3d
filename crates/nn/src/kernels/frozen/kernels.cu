// What a frozen block does between its matrix products. `launch.rs` compiles this at run time, and defines the sizes.
// Each block of threads is one warp. It works on one token, except in `attend`.

#define KERNEL extern "C" __global__ void __launch_bounds__(WARP)
#define HEADS (WIDTH / HEAD)
#define HALF (HEAD / 2)

// What goes into and out of a product. The run-time compiler has no headers, so bf16 is spelt out.
#if BF16
typedef unsigned short Number;
__device__ float widen(Number x) { return __uint_as_float((unsigned)x << 16); }
__device__ Number narrow(float x) {
    unsigned bits = __float_as_uint(x);
    // To the nearest, and a tie to the even one. Rounding would turn this GPU's NaN into zero.
    return x != x ? 0x7fc0 : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}
#else
typedef float Number;
__device__ float widen(Number x) { return x; }
__device__ Number narrow(float x) { return x; }
#endif

// One over the root mean square, from each thread's share of the squares.
__device__ float inverse_rms(float squares, int count) {
    for (int gap = WARP / 2; gap > 0; gap /= 2) squares += __shfl_xor_sync(0xffffffff, squares, gap);
    return rsqrtf(squares / count + EPSILON);
}

// This token's shift, scale and gate in one of the three stages. A sample has `each` tokens.
__device__ const float* of_stage(const float* modulation, int each, int stage) {
    return modulation + ((size_t)(blockIdx.x / each) * 3 + stage) * 3 * WIDTH;
}

KERNEL modulate(const float* __restrict__ stream, const float* __restrict__ norm, const float* __restrict__ modulation,
                Number* __restrict__ out, int each, int stage) {
    const size_t at = (size_t)blockIdx.x * WIDTH;
    const float *shift = of_stage(modulation, each, stage), *scale = shift + WIDTH;
    float squares = 0;
#pragma unroll 8
    for (int i = threadIdx.x; i < WIDTH; i += WARP) squares += stream[at + i] * stream[at + i];
    const float factor = inverse_rms(squares, WIDTH);
#pragma unroll 8
    for (int i = threadIdx.x; i < WIDTH; i += WARP)
        out[at + i] = narrow(stream[at + i] * factor * norm[i] * (1 + scale[i]) + shift[i]);
}

KERNEL add_gated(const float* __restrict__ stream, const Number* __restrict__ update, const float* __restrict__ bias,
                 const float* __restrict__ modulation, float* __restrict__ out, int each, int stage) {
    const size_t at = (size_t)blockIdx.x * WIDTH;
    const float* gate = of_stage(modulation, each, stage) + 2 * WIDTH;
#pragma unroll 8
    for (int i = threadIdx.x; i < WIDTH; i += WARP)
        out[at + i] = stream[at + i] + gate[i] * (widen(update[at + i]) + bias[i]);
}

KERNEL swiglu(const Number* __restrict__ x, const float* __restrict__ bias, Number* __restrict__ out) {
    const size_t at = (size_t)blockIdx.x * HIDDEN;
#pragma unroll 8
    for (int i = threadIdx.x; i < HIDDEN; i += WARP) {
        const float gate = widen(x[2 * at + i]) + bias[i], value = widen(x[2 * at + HIDDEN + i]) + bias[HIDDEN + i];
        out[at + i] = narrow(gate / (1 + expf(-gate)) * value);
    }
}

// Adds the bias to a token's query, key and value, then normalises and turns each head of the first two.
KERNEL rotate(const Number* __restrict__ qkv, const float* __restrict__ bias, const float* __restrict__ gains,
              const float* __restrict__ turns, Number* __restrict__ out, int each, int length, int stride, int rigs) {
    const size_t at = (size_t)blockIdx.x * 3 * WIDTH;
    const size_t rig = rigs ? blockIdx.x / each % rigs : 0;
    const float *cosines = turns + (rig * length + blockIdx.x / stride % length) * HEAD, *sines = cosines + HALF;
    for (int start = 0; start < 2 * WIDTH; start += HEAD) {
        const float* gain = gains + start / WIDTH * HEAD;
        float squares = 0;
        for (int i = start + threadIdx.x; i < start + HEAD; i += WARP) {
            const float x = widen(qkv[at + i]) + bias[i];
            squares += x * x;
        }
        const float factor = inverse_rms(squares, HEAD);
        for (int i = threadIdx.x; i < HALF; i += WARP) {
            const int first = start + i, second = first + HALF;
            const float a = (widen(qkv[at + first]) + bias[first]) * factor * gain[i];
            const float b = (widen(qkv[at + second]) + bias[second]) * factor * gain[HALF + i];
            out[at + first] = narrow(a * cosines[i] - b * sines[i]);
            out[at + second] = narrow(b * cosines[i] + a * sines[i]);
        }
    }
#pragma unroll 8
    for (int i = 2 * WIDTH + threadIdx.x; i < 3 * WIDTH; i += WARP) out[at + i] = narrow(widen(qkv[at + i]) + bias[i]);
}

// A row has some slack, so that threads that each read their own do not all meet in one bank of the memory.
typedef float Tile[WARP][HEAD + 4];

// Copies one head of `count` tokens, `step` numbers apart, with neighbouring threads on neighbouring numbers.
__device__ void fill(Tile tile, const Number* __restrict__ from, size_t step, int count) {
    __syncthreads();
#pragma unroll 8
    for (int i = threadIdx.x; i < count * HEAD; i += WARP)
        tile[i / HEAD][i % HEAD] = widen(from[i / HEAD * step + i % HEAD]);
    __syncthreads();
}

// Softmax attention. A warp takes one head of up to WARP queries of a sequence, and goes through the keys in tiles.
KERNEL attend(const Number* __restrict__ qkv, const float* __restrict__ bias, const unsigned char* __restrict__ classes,
              Number* __restrict__ out, int each, int length, int stride, int rigs) {
    __shared__ __align__(16) Tile tile;
    __shared__ float scores[WARP][WARP];
    const int tiles = (length + WARP - 1) / WARP, lane = threadIdx.x;
    const int start = blockIdx.x % tiles * WARP, head = blockIdx.x / tiles % HEADS, sequence = blockIdx.x / tiles / HEADS;
    const size_t first = (size_t)(sequence / stride) * length * stride + sequence % stride;
    const size_t step = (size_t)stride * 3 * WIDTH;
    const Number* queries = qkv + first * 3 * WIDTH + head * HEAD;
    // Threads past the end repeat the last query, as all must reach each barrier.
    const int count = min(WARP, length - start), own = min(lane, count - 1);
    if (rigs) classes += (first / each % rigs * length + start + own) * length;

    float query[HEAD], mixed[HEAD], most = -1e30f, total = 0;
    fill(tile, queries + start * step, step, count);
#pragma unroll
    for (int i = 0; i < HEAD; i++) query[i] = tile[own][i] * rsqrtf((float)HEAD), mixed[i] = 0;

    for (int done = 0; done < length; done += WARP) {
        const int keys = min(WARP, length - done);
        const float most_before = most;
        fill(tile, queries + WIDTH + done * step, step, keys);
        for (int key = 0; key < keys; key++) {
            float sums[4] = {0, 0, 0, 0};
#pragma unroll
            for (int i = 0; i < HEAD; i++) sums[i % 4] += query[i] * tile[key][i];
            float score = (sums[0] + sums[1]) + (sums[2] + sums[3]);
            if (rigs) {
                const int kind = classes[done + key];
                score = kind == HIDDEN_KEY ? -1e30f : score + bias[kind * HEADS + head];
            }
            scores[key][lane] = score;
            most = fmaxf(most, score);
        }
        const float fade = expf(most_before - most);
        total *= fade;
#pragma unroll
        for (int i = 0; i < HEAD; i++) mixed[i] *= fade;
        fill(tile, queries + 2 * WIDTH + done * step, step, keys);
        for (int key = 0; key < keys; key++) {
            const float weight = expf(scores[key][lane] - most);
            total += weight;
#pragma unroll
            for (int i = 0; i < HEAD; i++) mixed[i] += weight * tile[key][i];
        }
    }

    __syncthreads();
    const float share = 1 / total;
#pragma unroll
    for (int i = 0; i < HEAD; i++) tile[lane][i] = mixed[i] * share;
    __syncthreads();
    for (int i = lane; i < count * HEAD; i += WARP)
        out[(first + (size_t)(start + i / HEAD) * stride) * WIDTH + head * HEAD + i % HEAD] =
            narrow(tile[i / HEAD][i % HEAD]);
}

const STATUSES = {
  Z_OK: 0,
  Z_STREAM_END: 1,
  Z_NEED_DICT: 2,
  Z_ERRNO: -1,
  Z_STREAM_ERROR: -2,
  Z_DATA_ERROR: -3,
  Z_MEM_ERROR: -4,
  Z_BUF_ERROR: -5,
  Z_VERSION_ERROR: -6,
};

/** Each class's mode. */
export const MODES = {
  Deflate: 1,
  Inflate: 2,
  Gzip: 3,
  Gunzip: 4,
  DeflateRaw: 5,
  InflateRaw: 6,
  Unzip: 7,
  BrotliDecompress: 8,
  BrotliCompress: 9,
  ZstdCompress: 10,
  ZstdDecompress: 11,
};

/** Numbers the names like an enum of C's: each is one step from the last, unless it says `=NUMBER`. */
function enumerate(prefix: string, names: string, step = 1): Record<string, number> {
  const numbers: Record<string, number> = {};
  let next = 0;
  for (const entry of names.split(' ')) {
    const [name, number = next] = entry.split('=');
    numbers[prefix + name] = Number(number);
    next = Number(number) + step;
  }
  return numbers;
}

const BROTLI = {
  ...enumerate('BROTLI_OPERATION_', 'PROCESS FLUSH FINISH EMIT_METADATA'),
  ...enumerate('BROTLI_PARAM_', 'MODE QUALITY LGWIN LGBLOCK DISABLE_LITERAL_CONTEXT_MODELING SIZE_HINT LARGE_WINDOW'),
  ...enumerate('BROTLI_PARAM_', 'NPOSTFIX=7 NDIRECT'),
  ...enumerate('BROTLI_MODE_', 'GENERIC TEXT FONT'),
  ...enumerate('BROTLI_DEFAULT_', 'MODE=0 QUALITY=11 WINDOW=22'),
  ...enumerate('BROTLI_MIN_', 'QUALITY=0 WINDOW_BITS=10 INPUT_BLOCK_BITS=16'),
  ...enumerate('BROTLI_MAX_', 'QUALITY=11 WINDOW_BITS=24 INPUT_BLOCK_BITS=24'),
  BROTLI_LARGE_MAX_WINDOW_BITS: 30,
  ...enumerate('BROTLI_DECODER_RESULT_', 'ERROR SUCCESS NEEDS_MORE_INPUT NEEDS_MORE_OUTPUT'),
  ...enumerate('BROTLI_DECODER_PARAM_', 'DISABLE_RING_BUFFER_REALLOCATION LARGE_WINDOW'),
  ...enumerate('BROTLI_DECODER_', 'NO_ERROR SUCCESS NEEDS_MORE_INPUT NEEDS_MORE_OUTPUT'),
  ...enumerate(
    'BROTLI_DECODER_ERROR_FORMAT_',
    'EXUBERANT_NIBBLE=-1 RESERVED EXUBERANT_META_NIBBLE SIMPLE_HUFFMAN_ALPHABET SIMPLE_HUFFMAN_SAME CL_SPACE ' +
      'HUFFMAN_SPACE CONTEXT_MAP_REPEAT BLOCK_LENGTH_1 BLOCK_LENGTH_2 TRANSFORM DICTIONARY WINDOW_BITS PADDING_1 ' +
      'PADDING_2 DISTANCE',
    -1,
  ),
  ...enumerate(
    'BROTLI_DECODER_ERROR_',
    'DICTIONARY_NOT_SET=-19 INVALID_ARGUMENTS ALLOC_CONTEXT_MODES ALLOC_TREE_GROUPS ALLOC_CONTEXT_MAP=-25 ' +
      'ALLOC_RING_BUFFER_1 ALLOC_RING_BUFFER_2 ALLOC_BLOCK_TYPE_TREES=-30 UNREACHABLE',
    -1,
  ),
};

const ZSTD = {
  ...enumerate('ZSTD_e_', 'continue flush end'),
  ...enumerate('ZSTD_', 'fast=1 dfast greedy lazy lazy2 btlazy2 btopt btultra btultra2'),
  ...enumerate(
    'ZSTD_c_',
    'compressionLevel=100 windowLog hashLog chainLog searchLog minMatch targetLength strategy ' +
      'enableLongDistanceMatching=160 ldmHashLog ldmMinMatch ldmBucketSizeLog ldmHashRateLog ' +
      'contentSizeFlag=200 checksumFlag dictIDFlag nbWorkers=400 jobSize overlapLog',
  ),
  ZSTD_d_windowLogMax: 100,
  ZSTD_CLEVEL_DEFAULT: 3,
  ...enumerate(
    'ZSTD_error_',
    'no_error GENERIC=1 prefix_unknown=10 version_unsupported frameParameter_unsupported ' +
      'frameParameter_windowTooLarge corruption_detected=20 checksum_wrong literals_headerWrong ' +
      'dictionary_corrupted=30 dictionary_wrong dictionaryCreation_failed parameter_unsupported=40 ' +
      'parameter_combination_unsupported=41 parameter_outOfBound=42 tableLog_tooLarge maxSymbolValue_tooLarge ' +
      'maxSymbolValue_tooSmall stabilityCondition_notRespected stage_wrong=60 init_missing memory_allocation ' +
      'workSpace_tooSmall dstSize_tooSmall=70 srcSize_wrong dstBuffer_null noForwardProgress_destFull=80 ' +
      'noForwardProgress_inputEmpty',
    2,
  ),
};

export const constants: Readonly<Record<string, number>> = Object.freeze({
  __proto__: null as never,
  Z_NO_FLUSH: 0,
  Z_PARTIAL_FLUSH: 1,
  Z_SYNC_FLUSH: 2,
  Z_FULL_FLUSH: 3,
  Z_FINISH: 4,
  Z_BLOCK: 5,
  ...STATUSES,
  Z_NO_COMPRESSION: 0,
  Z_BEST_SPEED: 1,
  Z_BEST_COMPRESSION: 9,
  Z_DEFAULT_COMPRESSION: -1,
  Z_FILTERED: 1,
  Z_HUFFMAN_ONLY: 2,
  Z_RLE: 3,
  Z_FIXED: 4,
  Z_DEFAULT_STRATEGY: 0,
  ZLIB_VERNUM: 0x1320,
  ...enumerate('', 'DEFLATE=1 INFLATE GZIP GUNZIP DEFLATERAW INFLATERAW UNZIP BROTLI_DECODE BROTLI_ENCODE'),
  ...enumerate('ZSTD_', 'COMPRESS=10 DECOMPRESS'),
  Z_MIN_WINDOWBITS: 8,
  Z_MAX_WINDOWBITS: 15,
  Z_DEFAULT_WINDOWBITS: 15,
  Z_MIN_CHUNK: 64,
  Z_MAX_CHUNK: Infinity,
  Z_DEFAULT_CHUNK: 16384,
  Z_MIN_MEMLEVEL: 1,
  Z_MAX_MEMLEVEL: 9,
  Z_DEFAULT_MEMLEVEL: 8,
  Z_MIN_LEVEL: -1,
  Z_MAX_LEVEL: 9,
  Z_DEFAULT_LEVEL: -1,
  ...BROTLI,
  ...ZSTD,
});

/** From name to number, and back. */
export const codes: Readonly<Record<string, string | number>> = Object.freeze({
  ...STATUSES,
  ...Object.fromEntries(Object.entries(STATUSES).map(([name, status]) => [status, name])),
});

/** The most bytes in a result. On Node it is `buffer.kMaxLength`, as that is when `zlib` loads. */
export const limits = { output: 2 ** 31 - 1 };

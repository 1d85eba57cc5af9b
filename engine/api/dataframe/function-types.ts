// Made from the table of functions by: npx vitest run test/dataframe/function-types.test.ts --update

import type { Column } from "./column.js";
import type { LiteralValue } from "./types.js";

/** A column, a column's name or a constant. */
type Arg = Column | LiteralValue;
/** It is called once, with columns that stand for the values. */
type Lambda = (first: Column, second: Column, third: Column) => Arg;

export interface SqlFunctions {
  /** The remainder, with the sign of the dividend. `numeric, numeric -> ?` */
  mod(a: Arg, b: Arg): Column;
  /** The remainder, which is not negative for a positive divisor. `numeric, numeric -> ?` */
  pmod(a: Arg, b: Arg): Column;
  /** The value with the other sign. `numeric -> $0` */
  negative(a: Arg): Column;
  /** The value itself. `numeric -> $0` */
  positive(a: Arg): Column;
  /** The value without its sign. `numeric -> $0` */
  abs(a: Arg): Column;
  /** The sum, or NULL if it overflows. `numeric, numeric -> ?` */
  try_add(a: Arg, b: Arg): Column;
  /** The difference, or NULL if it overflows. `numeric, numeric -> ?` */
  try_subtract(a: Arg, b: Arg): Column;
  /** The product, or NULL if it overflows. `numeric, numeric -> ?` */
  try_multiply(a: Arg, b: Arg): Column;
  /** The quotient, or NULL if the divisor is zero. `numeric, numeric -> ?` */
  try_divide(a: Arg, b: Arg): Column;
  /** The remainder, or NULL if the divisor is zero. `numeric, numeric -> ?` */
  try_mod(a: Arg, b: Arg): Column;
  /** Whether two values are equal, or both NULL. `T, T -> boolean` */
  equal_null(a: Arg, b: Arg): Column;
  /** Whether a condition is false. `boolean -> boolean` */
  not(a: Arg): Column;
  /** Whether a value is NULL. `any -> boolean` */
  isnull(a: Arg): Column;
  /** Whether a value is not NULL. `any -> boolean` */
  isnotnull(a: Arg): Column;
  /** The second argument if the first is true, or else the third. `exact boolean, T, T -> T` */
  if(a: Arg, b: Arg, c: Arg): Column;
  /** The first value that is not NULL. `T, T... -> T` */
  coalesce(a: Arg, ...more: Arg[]): Column;
  /** The first value, or the second if the first is NULL. `T, T -> T` */
  nvl(a: Arg, b: Arg): Column;
  /** The first value, or the second if the first is NULL. `T, T -> T` */
  ifnull(a: Arg, b: Arg): Column;
  /** The second argument if the first is not NULL, or else the third. `any, T, T -> T` */
  nvl2(a: Arg, b: Arg, c: Arg): Column;
  /** NULL if two values are equal, or else the first. `T, T -> $0` */
  nullif(a: Arg, b: Arg): Column;
  /** NULL if a number is zero, or else the number. `exact numeric -> $0` */
  nullifzero(a: Arg): Column;
  /** Zero if a number is NULL, or else the number. `any -> ?` */
  zeroifnull(a: Arg): Column;
  /** Whether a number is NaN. `double -> boolean` */
  isnan(a: Arg): Column;
  /** The first number, or the second if the first is NaN. `exact float, exact float -> float` */
  nanvl(a: Arg, b: Arg): Column;
  /** The greatest of the values that are not NULL. `T, T, T... -> T` */
  greatest(a: Arg, b: Arg, ...more: Arg[]): Column;
  /** The least of the values that are not NULL. `T, T, T... -> T` */
  least(a: Arg, b: Arg, ...more: Arg[]): Column;
  /** A random UUID. `-> string` */
  uuid(): Column;
  /** The name of a value's type. `any -> string` */
  typeof(a: Arg): Column;
  /** Fails the query with a message. `string -> void` */
  raise_error(a: Arg): Column;
  /** NULL if a condition is true. Otherwise it fails the query. `exact boolean, string? -> void` */
  assert_true(a: Arg, b?: Arg): Column;
  /** A value cast to BOOLEAN. `any -> boolean` */
  boolean(a: Arg): Column;
  /** A value cast to TINYINT. `any -> tinyint` */
  tinyint(a: Arg): Column;
  /** A value cast to SMALLINT. `any -> smallint` */
  smallint(a: Arg): Column;
  /** A value cast to INT. `any -> int` */
  int(a: Arg): Column;
  /** A value cast to BIGINT. `any -> bigint` */
  bigint(a: Arg): Column;
  /** A value cast to FLOAT. `any -> float` */
  float(a: Arg): Column;
  /** A value cast to DOUBLE. `any -> double` */
  double(a: Arg): Column;
  /** A value cast to DECIMAL. `any -> decimal(10,0)` */
  decimal(a: Arg): Column;
  /** A value cast to STRING. `any -> string` */
  string(a: Arg): Column;
  /** A value cast to BINARY. `any -> binary` */
  binary(a: Arg): Column;
  /** A value cast to DATE. `any -> date` */
  date(a: Arg): Column;
  /** A value cast to TIMESTAMP. `any -> timestamp` */
  timestamp(a: Arg): Column;
  /** A number rounded to some digits after the point, with halves away from zero. `numeric, const int = 0 -> ?` */
  round(a: Arg, b?: Arg): Column;
  /** A number rounded to some digits after the point, with halves to the even digit. `numeric, const int = 0 -> ?` */
  bround(a: Arg, b?: Arg): Column;
  /** A number rounded up. `double -> bigint` */
  ceil(a: Arg, b?: Arg): Column;
  /** A number rounded up. `double -> bigint` */
  ceiling(a: Arg, b?: Arg): Column;
  /** A number rounded down. `double -> bigint` */
  floor(a: Arg, b?: Arg): Column;
  /** The nearest whole number as a double, with halves to the even one. `double -> double` */
  rint(a: Arg): Column;
  /** The number π. `-> double` */
  pi(): Column;
  /** The base of natural logarithms. `-> double` */
  e(): Column;
  /** The square root. `double -> double` */
  sqrt(a: Arg): Column;
  /** The cube root. `double -> double` */
  cbrt(a: Arg): Column;
  /** e to the power of a number. `double -> double` */
  exp(a: Arg): Column;
  /** exp(x) - 1, accurate near zero. `double -> double` */
  expm1(a: Arg): Column;
  /** The natural logarithm, or NULL if the number is not positive. `double -> double` */
  ln(a: Arg): Column;
  /** The natural logarithm or, with two arguments, the logarithm of the second to the base of the first. `double -> double` */
  log(a: Arg, b?: Arg): Column;
  /** The logarithm to base 10. `double -> double` */
  log10(a: Arg): Column;
  /** The logarithm to base 2. `double -> double` */
  log2(a: Arg): Column;
  /** ln(1 + x), accurate near zero. `double -> double` */
  log1p(a: Arg): Column;
  /** The first number to the power of the second. `double, double -> double` */
  pow(a: Arg, b: Arg): Column;
  /** The first number to the power of the second. `double, double -> double` */
  power(a: Arg, b: Arg): Column;
  /** -1.0, 0.0 or 1.0, by the sign of a number or an interval. `double -> double` */
  sign(a: Arg): Column;
  /** -1.0, 0.0 or 1.0, by the sign of a number or an interval. `double -> double` */
  signum(a: Arg): Column;
  /** The sine. `double -> double` */
  sin(a: Arg): Column;
  /** The cosine. `double -> double` */
  cos(a: Arg): Column;
  /** The tangent. `double -> double` */
  tan(a: Arg): Column;
  /** The cotangent. `double -> double` */
  cot(a: Arg): Column;
  /** The secant. `double -> double` */
  sec(a: Arg): Column;
  /** The cosecant. `double -> double` */
  csc(a: Arg): Column;
  /** The inverse sine. `double -> double` */
  asin(a: Arg): Column;
  /** The inverse cosine. `double -> double` */
  acos(a: Arg): Column;
  /** The inverse tangent. `double -> double` */
  atan(a: Arg): Column;
  /** The angle of the point (x, y), from y and x. `double, double -> double` */
  atan2(a: Arg, b: Arg): Column;
  /** The hyperbolic sine. `double -> double` */
  sinh(a: Arg): Column;
  /** The hyperbolic cosine. `double -> double` */
  cosh(a: Arg): Column;
  /** The hyperbolic tangent. `double -> double` */
  tanh(a: Arg): Column;
  /** The inverse hyperbolic sine. `double -> double` */
  asinh(a: Arg): Column;
  /** The inverse hyperbolic cosine. `double -> double` */
  acosh(a: Arg): Column;
  /** The inverse hyperbolic tangent. `double -> double` */
  atanh(a: Arg): Column;
  /** An angle in degrees, from radians. `double -> double` */
  degrees(a: Arg): Column;
  /** An angle in radians, from degrees. `double -> double` */
  radians(a: Arg): Column;
  /** The square root of the sum of two squares. `double, double -> double` */
  hypot(a: Arg, b: Arg): Column;
  /** The factorial of a number from 0 to 20, or else NULL. `int -> bigint` */
  factorial(a: Arg): Column;
  /** Which of some equal buckets between two bounds a value falls in, from 1. `double, double, double, bigint -> bigint` */
  width_bucket(a: Arg, b: Arg, c: Arg, d: Arg): Column;
  /** A random number from 0 up to 1. Refuses a seed. `-> double` */
  rand(a?: Arg): Column;
  /** A random number from 0 up to 1. Refuses a seed. `-> double` */
  random(a?: Arg): Column;
  /** A random number from the standard normal distribution. Refuses a seed. `-> double` */
  randn(a?: Arg): Column;
  /** An integer's bits moved left. `int, int -> int` */
  shiftleft(a: Arg, b: Arg): Column;
  /** An integer's bits moved right, keeping its sign. `int, int -> int` */
  shiftright(a: Arg, b: Arg): Column;
  /** An integer's bits moved right, with zeros coming in. `int, int -> int` */
  shiftrightunsigned(a: Arg, b: Arg): Column;
  /** How many bits are set. `integral -> int` */
  bit_count(a: Arg): Column;
  /** The bit at a position, counted from the lowest. `integral, int -> tinyint` */
  bit_get(a: Arg, b: Arg): Column;
  /** The bit at a position, counted from the lowest. `integral, int -> tinyint` */
  getbit(a: Arg, b: Arg): Column;
  /** An integer in binary. `bigint -> string` */
  bin(a: Arg): Column;
  /** An integer or some bytes in hexadecimal. `bigint -> string` */
  hex(a: Arg): Column;
  /** The bytes that hexadecimal digits stand for, or NULL. `string -> binary` */
  unhex(a: Arg): Column;
  /** A number's digits in another base. Refuses a negative base. `string, const int, const int -> string` */
  conv(a: Arg, b: Arg, c: Arg): Column;
  /** A row for each element of an array or entry of a map. `array -> ?` */
  explode(a: Arg): Column;
  /** As `explode`, but with a row of NULLs for a collection that is empty or NULL. `array -> ?` */
  explode_outer(a: Arg): Column;
  /** A row for each element or entry, with its position. `array -> ?` */
  posexplode(a: Arg): Column;
  /** As `posexplode`, but with a row of NULLs for a collection that is empty or NULL. `array -> ?` */
  posexplode_outer(a: Arg): Column;
  /** A row for each struct of an array, with a column for each field. `array -> $0` */
  inline(a: Arg): Column;
  /** As `inline`, but with a row of NULLs for a collection that is empty or NULL. `array -> $0` */
  inline_outer(a: Arg): Column;
  /** Some values laid out in a number of rows. `const exact int, any, any... -> ?` */
  stack(a: Arg, b: Arg, ...more: Arg[]): Column;
  /** The number of rows, or of those where no argument is NULL. `any... -> bigint` */
  count(...more: Arg[]): Column;
  /** The number of rows where a condition is true. `boolean -> bigint` */
  count_if(a: Arg): Column;
  /** The sum. `numeric -> ?` */
  sum(a: Arg): Column;
  /** The sum, or NULL if it overflows. `numeric -> ?` */
  try_sum(a: Arg): Column;
  /** The mean. `numeric -> ?` */
  avg(a: Arg): Column;
  /** The mean. `numeric -> ?` */
  mean(a: Arg): Column;
  /** The mean, or NULL if it overflows. `numeric -> ?` */
  try_avg(a: Arg): Column;
  /** The least value. `orderable -> $0` */
  min(a: Arg): Column;
  /** The greatest value. `orderable -> $0` */
  max(a: Arg): Column;
  /** The first argument, in the row where the second is least. `any, orderable -> $0` */
  min_by(a: Arg, b: Arg): Column;
  /** The first argument, in the row where the second is greatest. `any, orderable -> $0` */
  max_by(a: Arg, b: Arg): Column;
  /** The first value, or with `true` the first that is not NULL. `any, const exact boolean? -> $0` */
  first(a: Arg, b?: Arg): Column;
  /** The first value, or with `true` the first that is not NULL. `any, const exact boolean? -> $0` */
  first_value(a: Arg, b?: Arg): Column;
  /** The last value, or with `true` the last that is not NULL. `any, const exact boolean? -> $0` */
  last(a: Arg, b?: Arg): Column;
  /** The last value, or with `true` the last that is not NULL. `any, const exact boolean? -> $0` */
  last_value(a: Arg, b?: Arg): Column;
  /** Some value, or with `true` one that is not NULL. `any, const exact boolean? -> $0` */
  any_value(a: Arg, b?: Arg): Column;
  /** The values that are not NULL. `any -> array<$0>` */
  collect_list(a: Arg): Column;
  /** The values that are not NULL. `any -> array<$0>` */
  array_agg(a: Arg): Column;
  /** The distinct values that are not NULL, in no set order. `any -> array<$0>` */
  collect_set(a: Arg): Column;
  /** The strings that are not NULL, joined with a delimiter. Refuses binary values. `string, any... -> string` */
  listagg(a: Arg, ...more: Arg[]): Column;
  /** The strings that are not NULL, joined with a delimiter. Refuses binary values. `string, any... -> string` */
  string_agg(a: Arg, ...more: Arg[]): Column;
  /** Whether every value is true. `boolean -> boolean` */
  bool_and(a: Arg): Column;
  /** Whether every value is true. `boolean -> boolean` */
  every(a: Arg): Column;
  /** Whether any value is true. `boolean -> boolean` */
  bool_or(a: Arg): Column;
  /** Whether any value is true. `boolean -> boolean` */
  any(a: Arg): Column;
  /** Whether any value is true. `boolean -> boolean` */
  some(a: Arg): Column;
  /** The bits that are set in every value. `integral -> $0` */
  bit_and(a: Arg): Column;
  /** The bits that are set in any value. `integral -> $0` */
  bit_or(a: Arg): Column;
  /** The bits that are set in an odd number of values. `integral -> $0` */
  bit_xor(a: Arg): Column;
  /** The standard deviation of a sample. `double -> double` */
  stddev(a: Arg): Column;
  /** The standard deviation of a sample. `double -> double` */
  std(a: Arg): Column;
  /** The standard deviation of a sample. `double -> double` */
  stddev_samp(a: Arg): Column;
  /** The standard deviation of a population. `double -> double` */
  stddev_pop(a: Arg): Column;
  /** The variance of a sample. `double -> double` */
  variance(a: Arg): Column;
  /** The variance of a sample. `double -> double` */
  var_samp(a: Arg): Column;
  /** The variance of a population. `double -> double` */
  var_pop(a: Arg): Column;
  /** The skewness of a population. Refuses OVER. `double -> double` */
  skewness(a: Arg): Column;
  /** The excess kurtosis of a population. Refuses OVER. `double -> double` */
  kurtosis(a: Arg): Column;
  /** The covariance of a sample. `double, double -> double` */
  covar_samp(a: Arg, b: Arg): Column;
  /** The covariance of a population. `double, double -> double` */
  covar_pop(a: Arg, b: Arg): Column;
  /** Pearson's correlation. Refuses DISTINCT. `double, double -> double` */
  corr(a: Arg, b: Arg): Column;
  /** The number of rows where neither y nor x is NULL. `numeric, numeric -> bigint` */
  regr_count(a: Arg, b: Arg): Column;
  /** The mean of y, where neither y nor x is NULL. Refuses DISTINCT. `numeric, numeric -> ?` */
  regr_avgy(a: Arg, b: Arg): Column;
  /** The mean of x, where neither y nor x is NULL. Refuses DISTINCT. `numeric, numeric -> ?` */
  regr_avgx(a: Arg, b: Arg): Column;
  /** The slope of the least-squares line of y on x. Refuses DISTINCT. `double, double -> double` */
  regr_slope(a: Arg, b: Arg): Column;
  /** The intercept of the least-squares line of y on x. Refuses DISTINCT. `double, double -> double` */
  regr_intercept(a: Arg, b: Arg): Column;
  /** The coefficient of determination of y on x. Refuses DISTINCT. `double, double -> double` */
  regr_r2(a: Arg, b: Arg): Column;
  /** The sum of the squares of x about its mean. Refuses DISTINCT. `double, double -> double` */
  regr_sxx(a: Arg, b: Arg): Column;
  /** The sum of the squares of y about its mean. Refuses DISTINCT. `double, double -> double` */
  regr_syy(a: Arg, b: Arg): Column;
  /** The sum of the products of y and x about their means. Refuses DISTINCT. `double, double -> double` */
  regr_sxy(a: Arg, b: Arg): Column;
  /** The commonest value. With `true`, the least of those that are equally common. `orderable, const exact boolean? -> $0` */
  mode(a: Arg, b?: Arg): Column;
  /** The middle value, or the mean of the middle two. `double -> double` */
  median(a: Arg): Column;
  /** The exact percentile at a fraction, or at each in an array, between the nearest values. Refuses frequencies and intervals. `double, const double, const bigint = 1 -> double` */
  percentile(a: Arg, ...more: Arg[]): Column;
  /** The least value that a fraction of the values do not exceed. Without a cluster it is exact, whatever the accuracy. `orderable, const double, const integral = 10000 -> $0` */
  percentile_approx(a: Arg, b: Arg, c?: Arg): Column;
  /** The least value that a fraction of the values do not exceed. Without a cluster it is exact, whatever the accuracy. `orderable, const double, const integral = 10000 -> $0` */
  approx_percentile(a: Arg, b: Arg, c?: Arg): Column;
  /** The percentile of the key of WITHIN GROUP, between the nearest values. Refuses intervals. `const double, double -> double` */
  percentile_cont(column: Arg, share: Arg): Column;
  /** The percentile of the key of WITHIN GROUP, as one of its values. Refuses intervals. `const double, double -> double` */
  percentile_disc(column: Arg, share: Arg): Column;
  /** The row's position in its partition, from 1. `-> int` */
  row_number(): Column;
  /** The row's rank, with gaps after ties. `-> int` */
  rank(): Column;
  /** The row's rank, without gaps. `-> int` */
  dense_rank(): Column;
  /** The row's rank, from 0 to 1. `-> double` */
  percent_rank(): Column;
  /** The fraction of rows that do not come after this one. `-> double` */
  cume_dist(): Column;
  /** Which of some equal groups the row is in, from 1. `const exact int = 1 -> int` */
  ntile(a?: Arg): Column;
  /** The value some rows earlier, or a default. `any, const int = 1, any = null -> $0` */
  lag(column: Arg, offset?: number, otherwise?: Arg, ignoreNulls?: boolean): Column;
  /** The value some rows later, or a default. `any, const int = 1, any = null -> $0` */
  lead(column: Arg, offset?: number, otherwise?: Arg, ignoreNulls?: boolean): Column;
  /** The value in the frame's nth row, from 1. `any, const int -> $0` */
  nth_value(column: Arg, n: number, ignoreNulls?: boolean): Column;
  /** The number of code points in a string, or of bytes in a binary value. `string -> int` */
  length(a: Arg): Column;
  /** The number of code points in a string, or of bytes in a binary value. `string -> int` */
  char_length(a: Arg): Column;
  /** The number of code points in a string, or of bytes in a binary value. `string -> int` */
  character_length(a: Arg): Column;
  /** The number of code points in a string, or of bytes in a binary value. `string -> int` */
  len(a: Arg): Column;
  /** The number of bytes. `string -> int` */
  octet_length(a: Arg): Column;
  /** The number of bits. `string -> int` */
  bit_length(a: Arg): Column;
  /** The part from a position, which counts from the end if it is negative. `string, int, int = 2147483647 -> string` */
  substring(a: Arg, b: Arg, c?: Arg): Column;
  /** The part from a position, which counts from the end if it is negative. `string, int, int = 2147483647 -> string` */
  substr(a: Arg, b: Arg, c?: Arg): Column;
  /** The first characters or bytes. `string, int -> string` */
  left(a: Arg, b: Arg): Column;
  /** The last characters. `string, int -> string` */
  right(a: Arg, b: Arg): Column;
  /** A string with another written over it from a position. Refuses binary values. `string, string, int, int = -1 -> string` */
  overlay(a: Arg, b: Arg, c: Arg, d?: Arg): Column;
  /** The position of the second string in the first, or 0. `string, string -> int` */
  instr(a: Arg, b: Arg): Column;
  /** The position of the first string in the second, from a position on, or 0. `string, string, int = 1 -> int` */
  locate(a: Arg, b: Arg, c?: Arg): Column;
  /** The position of the first string in the second, from a position on, or 0. `string, string, int = 1 -> int` */
  position(a: Arg, b: Arg, c?: Arg): Column;
  /** Whether the first string holds the second. Refuses binary values. `string, string -> boolean` */
  contains(a: Arg, b: Arg): Column;
  /** Whether the first string starts with the second. Refuses binary values. `string, string -> boolean` */
  startswith(a: Arg, b: Arg): Column;
  /** Whether the first string ends with the second. Refuses binary values. `string, string -> boolean` */
  endswith(a: Arg, b: Arg): Column;
  /** What precedes the nth delimiter, or follows the nth from the end if n is negative. `string, string, int -> string` */
  substring_index(a: Arg, b: Arg, c: Arg): Column;
  /** The nth part between delimiters, from the end if n is negative. `string, string, int -> string` */
  split_part(a: Arg, b: Arg, c: Arg): Column;
  /** The position of a string in a list that commas separate, or 0. `string, string -> int` */
  find_in_set(a: Arg, b: Arg): Column;
  /** Strings, binary values or arrays joined, or NULL if one is NULL. Also written `||`. `any... -> ?` */
  concat(...more: Arg[]): Column;
  /** Strings and arrays of strings joined by a separator, without the NULLs. `string, any... -> string` */
  concat_ws(a: Arg, ...more: Arg[]): Column;
  /** The nth of the strings that follow n. Refuses binary values. `int, string, string... -> string` */
  elt(a: Arg, b: Arg, ...more: Arg[]): Column;
  /** A string without the spaces, or the given characters, at both ends. `string -> string` */
  trim(a: Arg, b?: Arg): Column;
  /** A string without the spaces, or the given characters, at its start. `string -> string` */
  ltrim(a: Arg, b?: Arg): Column;
  /** A string without the spaces, or the given characters, at its end. `string -> string` */
  rtrim(a: Arg, b?: Arg): Column;
  /** As `trim`, with the characters second. `string -> string` */
  btrim(a: Arg, b?: Arg): Column;
  /** A string padded at its start, or cut, to a length. Refuses binary values. `string, int, string = ' ' -> string` */
  lpad(a: Arg, b: Arg, c?: Arg): Column;
  /** A string padded at its end, or cut, to a length. Refuses binary values. `string, int, string = ' ' -> string` */
  rpad(a: Arg, b: Arg, c?: Arg): Column;
  /** A string with every occurrence of a part replaced. `string, string, string = '' -> string` */
  replace(a: Arg, b: Arg, c?: Arg): Column;
  /** A string with each of some characters replaced by its counterpart, or dropped. `string, string, string -> string` */
  translate(a: Arg, b: Arg, c: Arg): Column;
  /** A string n times over. `string, int -> string` */
  repeat(a: Arg, b: Arg): Column;
  /** A string of n spaces. `int -> string` */
  space(a: Arg): Column;
  /** A string or an array backwards. `string -> string` */
  reverse(a: Arg): Column;
  /** A string with its capitals, small letters, digits and other characters replaced. NULL keeps a kind. `exact string, const string = 'X', const string = 'x', const string = 'n', const string = null -> string` */
  mask(a: Arg, b?: Arg, c?: Arg, d?: Arg, e?: Arg): Column;
  /** A string in single quotes, with a backslash before each quote in it. `string -> string` */
  quote(a: Arg): Column;
  /** A string in upper case. `string -> string` */
  upper(a: Arg): Column;
  /** A string in upper case. `string -> string` */
  ucase(a: Arg): Column;
  /** A string in lower case. `string -> string` */
  lower(a: Arg): Column;
  /** A string in lower case. `string -> string` */
  lcase(a: Arg): Column;
  /** A string in lower case, with a capital at its start and after each space. `string -> string` */
  initcap(a: Arg): Column;
  /** Whether a string fits a pattern with `%` and `_`. Refuses an ESCAPE that is one of those or not ASCII. `string, string, const string? -> boolean` */
  like(a: Arg, b: Arg, c?: Arg): Column;
  /** As `like`, in any letter case. `string, string, const string? -> boolean` */
  ilike(a: Arg, b: Arg, c?: Arg): Column;
  /** Whether a [regular expression](#regular-expressions) matches some part of a string. `string, const string -> boolean` */
  rlike(a: Arg, b: Arg): Column;
  /** Whether a [regular expression](#regular-expressions) matches some part of a string. `string, const string -> boolean` */
  regexp(a: Arg, b: Arg): Column;
  /** Whether a [regular expression](#regular-expressions) matches some part of a string. `string, const string -> boolean` */
  regexp_like(a: Arg, b: Arg): Column;
  /** A group of the first match, or the empty string. `string, const string, const int = 1 -> string` */
  regexp_extract(a: Arg, b: Arg, c?: Arg): Column;
  /** A group of each match. `string, const string, const int = 1 -> array<string>` */
  regexp_extract_all(a: Arg, b: Arg, c?: Arg): Column;
  /** The first match, or NULL. `string, const string -> string` */
  regexp_substr(a: Arg, b: Arg): Column;
  /** The number of matches. `string, const string -> int` */
  regexp_count(a: Arg, b: Arg): Column;
  /** The position of the first match, or 0. `string, const string, const int = 0 -> int` */
  regexp_instr(a: Arg, b: Arg, c?: Arg): Column;
  /** A string with each match replaced. `$1` is a group. Refuses a position other than 1. `string, const string, const string, const int = 1 -> string` */
  regexp_replace(a: Arg, b: Arg, c: Arg, d?: Arg): Column;
  /** The parts of a string between the matches, and no more than a positive limit. `string, const string, int = -1 -> array<string>` */
  split(a: Arg, b: Arg, c?: Arg): Column;
  /** A map from a string, given the patterns that end a pair and a key. `string, const string = ',', const string = ':' -> map<string,string>` */
  str_to_map(a: Arg, b?: Arg, c?: Arg): Column;
  /** A number with commas, and with up to 20 digits after the point. Refuses a pattern. `exact numeric, const int -> string` */
  format_number(a: Arg, b: Arg): Column;
  /** Values written by a Java format with `%s`, `%d`, `%f`, `%x` and `%b`, widths, precisions and the flags `-+,0`. Refuses other conversions and flags, `%s` of a date, a binary or a nested value, and `%f` of a decimal. `const string, any... -> string` */
  format_string(a: Arg, ...more: Arg[]): Column;
  /** Values written by a Java format with `%s`, `%d`, `%f`, `%x` and `%b`, widths, precisions and the flags `-+,0`. Refuses other conversions and flags, `%s` of a date, a binary or a nested value, and `%f` of a decimal. `const string, any... -> string` */
  printf(a: Arg, ...more: Arg[]): Column;
  /** The number of edits between two strings, or -1 if that is above a threshold. `string, string -> int` */
  levenshtein(a: Arg, b: Arg, c?: Arg): Column;
  /** The Soundex code of a string that starts with an ASCII letter. `string -> string` */
  soundex(a: Arg): Column;
  /** The code point of the first character, or 0. `string -> int` */
  ascii(a: Arg): Column;
  /** The character of a number modulo 256, or the empty string for a negative one. `bigint -> string` */
  char(a: Arg): Column;
  /** The character of a number modulo 256, or the empty string for a negative one. `bigint -> string` */
  chr(a: Arg): Column;
  /** Bytes in Base64, in lines of 76 characters. `binary -> string` */
  base64(a: Arg): Column;
  /** The bytes that a text in Base64 stands for. `string -> binary` */
  unbase64(a: Arg): Column;
  /** The bytes of a string. Refuses a character set other than 'UTF-8'. `string, const string -> binary` */
  encode(a: Arg, b: Arg): Column;
  /** The string of some bytes. Refuses a character set other than 'UTF-8', and the form like CASE. `binary, const string -> string` */
  decode(a: Arg, b: Arg, ...more: Arg[]): Column;
  /** The MD5 digest, in hexadecimal. `binary -> string` */
  md5(a: Arg): Column;
  /** The SHA-1 digest, in hexadecimal. `binary -> string` */
  sha1(a: Arg): Column;
  /** The SHA-1 digest, in hexadecimal. `binary -> string` */
  sha(a: Arg): Column;
  /** The SHA-256 digest, in hexadecimal. Refuses 224, 384 and 512 bits. `binary, const int -> string` */
  sha2(a: Arg, b: Arg): Column;
  /** The CRC-32 checksum. `binary -> bigint` */
  crc32(a: Arg): Column;
  /** Spark's 32-bit Murmur3 hash of some values. Refuses maps, and decimals of more than 18 digits. `any, any... -> int` */
  hash(a: Arg, ...more: Arg[]): Column;
  /** Spark's 64-bit xxHash of some values. Refuses maps, and decimals of more than 18 digits. `any, any... -> bigint` */
  xxhash64(a: Arg, ...more: Arg[]): Column;
  /** A string as a form sends it. `string -> string` */
  url_encode(a: Arg): Column;
  /** The string that a form sent. `string -> string` */
  url_decode(a: Arg): Column;
  /** As `url_decode`, with NULL for a stray `%`. `string -> string` */
  try_url_decode(a: Arg): Column;
  /** A part of a URL (PROTOCOL, AUTHORITY, USERINFO, HOST, PATH, FILE, QUERY, REF), or with 'QUERY' and a key that key's value. `string, const string, const string? -> string` */
  parse_url(a: Arg, b: Arg, c?: Arg): Column;
  /** As `parse_url`, with NULL for an invalid URL. `string, const string, const string? -> string` */
  try_parse_url(a: Arg, b: Arg, c?: Arg): Column;
  /** The value at a path such as `$.a[0].b` or `$.a[*].b`. Refuses `.*`, and a second `[*]`. `exact string, const exact string -> string` */
  get_json_object(a: Arg, b: Arg): Column;
  /** One row with the values that a JSON object has for some keys. `exact string, exact string, exact string... -> ?` */
  json_tuple(a: Arg, b: Arg, ...more: Arg[]): Column;
  /** The number of elements of a JSON array. `exact string -> int` */
  json_array_length(a: Arg): Column;
  /** The keys of a JSON object. `exact string -> array<string>` */
  json_object_keys(a: Arg): Column;
  /** A struct, an array or a map read by a schema such as 'a INT, b ARRAY<STRING>'. Refuses options, more than 8 levels, and the types DECIMAL, TINYINT, BINARY and INTERVAL. `exact string, const exact string -> ?` */
  from_json(a: Arg, b: Arg, c?: Arg): Column;
  /** A struct, an array or a map as JSON. Refuses options, and keys that are not strings or integers. `any -> string` */
  to_json(a: Arg, b?: Arg): Column;
  /** The year of a date. `date -> int` */
  year(a: Arg): Column;
  /** The quarter of a date, from 1 to 4. `date -> int` */
  quarter(a: Arg): Column;
  /** The month of a date, from 1 to 12. `date -> int` */
  month(a: Arg): Column;
  /** The ISO week of a date. `date -> int` */
  weekofyear(a: Arg): Column;
  /** The day of the month. `date -> int` */
  day(a: Arg): Column;
  /** The day of the month. `date -> int` */
  dayofmonth(a: Arg): Column;
  /** The day of the year. `date -> int` */
  dayofyear(a: Arg): Column;
  /** The day of the week, from 1 for Sunday. `date -> int` */
  dayofweek(a: Arg): Column;
  /** The day of the week, from 0 for Monday. `date -> int` */
  weekday(a: Arg): Column;
  /** The day of the week in three letters. `date -> string` */
  dayname(a: Arg): Column;
  /** The month in three letters. `date -> string` */
  monthname(a: Arg): Column;
  /** The hour of a timestamp. `timestamp -> int` */
  hour(a: Arg): Column;
  /** The minute of a timestamp. `timestamp -> int` */
  minute(a: Arg): Column;
  /** The second of a timestamp. `timestamp -> int` */
  second(a: Arg): Column;
  /** A field of a date, a timestamp or an interval, as in `extract(YEAR FROM d)` or `date_part('YEAR', d)`. `const string, any -> ?` */
  extract(a: Arg, b: Arg): Column;
  /** A field of a date, a timestamp or an interval, as in `extract(YEAR FROM d)` or `date_part('YEAR', d)`. `const string, any -> ?` */
  date_part(a: Arg, b: Arg): Column;
  /** A field of a date, a timestamp or an interval, as in `extract(YEAR FROM d)` or `date_part('YEAR', d)`. `const string, any -> ?` */
  datepart(a: Arg, b: Arg): Column;
  /** The date some days later. `date, int -> date` */
  date_add(a: Arg, b: Arg): Column;
  /** The date some days later. `date, int -> date` */
  dateadd(a: Arg, b: Arg): Column;
  /** The date some days earlier. `date, int -> date` */
  date_sub(a: Arg, b: Arg): Column;
  /** The days from the second date to the first. `date, date -> int` */
  datediff(a: Arg, b: Arg): Column;
  /** The days from the second date to the first. `date, date -> int` */
  date_diff(a: Arg, b: Arg): Column;
  /** The date some months later, or the last day of that month if it is too short. `date, int -> date` */
  add_months(a: Arg, b: Arg): Column;
  /** The months from the second timestamp to the first, to 8 digits unless told otherwise. `timestamp, timestamp, boolean = true -> double` */
  months_between(a: Arg, b: Arg, c?: Arg): Column;
  /** The last day of a date's month. `date -> date` */
  last_day(a: Arg): Column;
  /** The first later date that is the named day of the week. `date, string -> date` */
  next_day(a: Arg, b: Arg): Column;
  /** A timestamp some units later, as in `timestampadd(HOUR, 2, t)`. `const string, bigint, timestamp -> timestamp` */
  timestampadd(a: Arg, b: Arg, c: Arg): Column;
  /** The whole units from the first timestamp to the second, as in `timestampdiff(HOUR, a, b)`. `const string, timestamp, timestamp -> bigint` */
  timestampdiff(a: Arg, b: Arg, c: Arg): Column;
  /** The first day of a date's 'YEAR', 'QUARTER', 'MONTH' or 'WEEK'. `date, string -> date` */
  trunc(a: Arg, b: Arg): Column;
  /** A timestamp rounded down to a unit from 'YEAR' to 'MICROSECOND', which comes first. `string, timestamp -> timestamp` */
  date_trunc(a: Arg, b: Arg): Column;
  /** The `start` and `end` of the window, of a length such as '1 hour', that holds a timestamp. A slide and an offset may follow. Refuses a slide other than the length. In SQL, give it an alias to read its fields. `timestamp, const exact string, const exact string?, const exact string? -> struct<start:timestamp,end:timestamp>` */
  window(a: Arg, b: Arg, c?: Arg, d?: Arg): Column;
  /** A timestamp written by a [pattern](#datetime-patterns). `timestamp, const string -> string` */
  date_format(a: Arg, b: Arg): Column;
  /** As `date_format`. Refuses numbers and binary values. `timestamp, const string -> string` */
  to_char(a: Arg, b: Arg): Column;
  /** As `date_format`. Refuses numbers and binary values. `timestamp, const string -> string` */
  to_varchar(a: Arg, b: Arg): Column;
  /** Seconds since 1970 written by a pattern. `bigint, const string = 'yyyy-MM-dd HH:mm:ss' -> string` */
  from_unixtime(a: Arg, b?: Arg): Column;
  /** A date, read by a [pattern](#datetime-patterns) or as a cast reads it. `any -> date` */
  to_date(a: Arg, b?: Arg): Column;
  /** As `to_date`, with NULL for a text that does not fit. `any -> date` */
  try_to_date(a: Arg, b?: Arg): Column;
  /** A timestamp, read by a pattern or as a cast reads it. `any -> timestamp` */
  to_timestamp(a: Arg, b?: Arg): Column;
  /** A timestamp, read by a pattern or as a cast reads it. `any -> timestamp` */
  to_timestamp_ltz(a: Arg, b?: Arg): Column;
  /** As `to_timestamp`, with NULL for a text that does not fit. `any -> timestamp` */
  try_to_timestamp(a: Arg, b?: Arg): Column;
  /** As `to_timestamp`, for a timestamp without a zone. `any -> timestamp_ntz` */
  to_timestamp_ntz(a: Arg, b?: Arg): Column;
  /** The seconds since 1970 of a timestamp, or of a text read by a pattern. `any, const string = 'yyyy-MM-dd HH:mm:ss' -> bigint` */
  to_unix_timestamp(a: Arg, b?: Arg): Column;
  /** As `to_unix_timestamp`. Without arguments, the seconds of the query's start. `any, const string = 'yyyy-MM-dd HH:mm:ss' -> bigint` */
  unix_timestamp(a?: Arg, b?: Arg): Column;
  /** The whole seconds since 1970. `exact timestamp -> bigint` */
  unix_seconds(a: Arg): Column;
  /** The whole milliseconds since 1970. `exact timestamp -> bigint` */
  unix_millis(a: Arg): Column;
  /** The whole microseconds since 1970. `exact timestamp -> bigint` */
  unix_micros(a: Arg): Column;
  /** The days since 1970. `exact date -> int` */
  unix_date(a: Arg): Column;
  /** The date some days after 1970. `int -> date` */
  date_from_unix_date(a: Arg): Column;
  /** The timestamp some seconds after 1970. `exact numeric -> timestamp` */
  timestamp_seconds(a: Arg): Column;
  /** The timestamp some milliseconds after 1970. `integral -> timestamp` */
  timestamp_millis(a: Arg): Column;
  /** The timestamp some microseconds after 1970. `integral -> timestamp` */
  timestamp_micros(a: Arg): Column;
  /** When the query started. `-> timestamp` */
  current_timestamp(): Column;
  /** When the query started. `-> timestamp` */
  now(): Column;
  /** When the query started, on the session's clocks. `-> timestamp_ntz` */
  localtimestamp(): Column;
  /** The date on which the query started. `-> date` */
  current_date(): Column;
  /** The date on which the query started. `-> date` */
  curdate(): Column;
  /** The session's time zone. `-> string` */
  current_timezone(): Column;
  /** A timestamp moved forward by a zone's offset from UTC. `timestamp, string -> timestamp` */
  from_utc_timestamp(a: Arg, b: Arg): Column;
  /** A timestamp moved back by a zone's offset from UTC. `timestamp, string -> timestamp` */
  to_utc_timestamp(a: Arg, b: Arg): Column;
  /** A time on the clocks of one zone, the session's by default, as those of another show it. `string, timestamp_ntz -> timestamp_ntz` */
  convert_timezone(a: Arg, b: Arg, c?: Arg): Column;
  /** The date of a year, a month and a day. `int, int, int -> date` */
  make_date(a: Arg, b: Arg, c: Arg): Column;
  /** The timestamp of a year, month, day, hour, minute and second, in a zone or the session's. `int, int, int, int, int, decimal(16,6), string? -> timestamp` */
  make_timestamp(a: Arg, b: Arg, c: Arg, d: Arg, e: Arg, f: Arg, g?: Arg): Column;
  /** The timestamp of a year, month, day, hour, minute and second, in a zone or the session's. `int, int, int, int, int, decimal(16,6), string? -> timestamp` */
  make_timestamp_ltz(a: Arg, b: Arg, c: Arg, d: Arg, e: Arg, f: Arg, g?: Arg): Column;
  /** As `make_timestamp`, without a zone. `int, int, int, int, int, decimal(16,6) -> timestamp_ntz` */
  make_timestamp_ntz(a: Arg, b: Arg, c: Arg, d: Arg, e: Arg, f: Arg): Column;
  /** As `make_timestamp`, with NULL for fields out of range. `int, int, int, int, int, decimal(16,6), string? -> timestamp` */
  try_make_timestamp(a: Arg, b: Arg, c: Arg, d: Arg, e: Arg, f: Arg, g?: Arg): Column;
  /** As `make_timestamp`, with NULL for fields out of range. `int, int, int, int, int, decimal(16,6), string? -> timestamp` */
  try_make_timestamp_ltz(a: Arg, b: Arg, c: Arg, d: Arg, e: Arg, f: Arg, g?: Arg): Column;
  /** As `try_make_timestamp`, without a zone. `int, int, int, int, int, decimal(16,6) -> timestamp_ntz` */
  try_make_timestamp_ntz(a: Arg, b: Arg, c: Arg, d: Arg, e: Arg, f: Arg): Column;
  /** An interval of years and months. `int = 0, int = 0 -> interval year to month` */
  make_ym_interval(a?: Arg, b?: Arg): Column;
  /** An interval of days, hours, minutes and seconds. `int = 0, int = 0, int = 0, decimal(18,6) = 0.000000 -> interval day to second` */
  make_dt_interval(a?: Arg, b?: Arg, c?: Arg, d?: Arg): Column;
  /** An interval of years, months, weeks, days, hours, minutes and seconds. `int = 0, int = 0, int = 0, int = 0, int = 0, int = 0, decimal(18,6) = 0.000000 -> interval` */
  make_interval(a?: Arg, b?: Arg, c?: Arg, d?: Arg, e?: Arg, f?: Arg, g?: Arg): Column;
  /** An array of the arguments. `T... -> array<T>` */
  array(...more: Arg[]): Column;
  /** A map of a key, its value, the next key and so on. `any... -> ?` */
  map(...more: Arg[]): Column;
  /** A struct of the arguments, with their names. Refuses none, and two of one name. `any... -> ?` */
  struct(...more: Arg[]): Column;
  /** A struct of a name, its value, the next name and so on. Refuses none, and two of one name. `any... -> ?` */
  named_struct(...more: Arg[]): Column;
  /** The integers, dates or timestamps from one to another by a step, which is 1 or a day by default. Refuses a step from `make_interval`, and for dates a step with hours. `any, any, any? -> ?` */
  sequence(a: Arg, b: Arg, c?: Arg): Column;
  /** The number of elements of an array, or of entries of a map. `array -> int` */
  size(a: Arg): Column;
  /** The number of elements of an array, or of entries of a map. `array -> int` */
  cardinality(a: Arg): Column;
  /** The number of elements. `array -> int` */
  array_size(a: Arg): Column;
  /** The element at an index counted from 0, or NULL. `array<T>, int -> T` */
  get(a: Arg, b: Arg): Column;
  /** Whether an array has a value. NULL if it has not, but has a NULL. `array<T>, T -> boolean` */
  array_contains(a: Arg, b: Arg): Column;
  /** The position of a value, from 1, or 0. `array<T>, T -> bigint` */
  array_position(a: Arg, b: Arg): Column;
  /** An array without a value. `array<T>, T -> array<T>` */
  array_remove(a: Arg, b: Arg): Column;
  /** An array without its NULLs. `array -> $0` */
  array_compact(a: Arg): Column;
  /** An array with a value at its end. `array<T>, T -> array<T>` */
  array_append(a: Arg, b: Arg): Column;
  /** An array with a value at its start. `array<T>, T -> array<T>` */
  array_prepend(a: Arg, b: Arg): Column;
  /** An array with a value at a position from 1, or from the end at -1. `array<T>, int, T -> array<T>` */
  array_insert(a: Arg, b: Arg, c: Arg): Column;
  /** An array of a value n times over. `T, exact int -> array<T>` */
  array_repeat(a: Arg, b: Arg): Column;
  /** Some elements from a position from 1, or from the end at -1. `array, int, int -> $0` */
  slice(a: Arg, b: Arg, c: Arg): Column;
  /** The arrays of an array joined, or NULL if one is NULL. `array -> ?` */
  flatten(a: Arg): Column;
  /** The strings of an array joined by a separator. NULLs are left out, or replaced by a third string. `array<string>, exact string, exact string? -> string` */
  array_join(a: Arg, b: Arg, c?: Arg): Column;
  /** An array of structs, each with the elements that the arrays have at one position. `array, array... -> ?` */
  arrays_zip(a: Arg, ...more: Arg[]): Column;
  /** An array sorted with NULLs first, or with `false` in the opposite order. `array, const exact boolean = true -> $0` */
  sort_array(a: Arg, b?: Arg): Column;
  /** An array sorted with NULLs last. Refuses a comparator. `array -> $0` */
  array_sort(a: Arg, b?: Lambda): Column;
  /** The least element. `array<T> -> T` */
  array_min(a: Arg): Column;
  /** The greatest element. `array<T> -> T` */
  array_max(a: Arg): Column;
  /** An array with only the first of equal elements. `array -> $0` */
  array_distinct(a: Arg): Column;
  /** The distinct elements of two arrays. `array<T>, array<T> -> array<T>` */
  array_union(a: Arg, b: Arg): Column;
  /** The distinct elements of the first array that the second has. `array<T>, array<T> -> array<T>` */
  array_intersect(a: Arg, b: Arg): Column;
  /** The distinct elements of the first array that the second has not. `array<T>, array<T> -> array<T>` */
  array_except(a: Arg, b: Arg): Column;
  /** Whether two arrays share a value. NULL if they do not, but a NULL could be one. `array<T>, array<T> -> boolean` */
  arrays_overlap(a: Arg, b: Arg): Column;
  /** An array's element at a position from 1, or from the end at -1, or a map's value. `array<T>, int -> T` */
  element_at(a: Arg, b: Arg): Column;
  /** As `element_at`, with NULL for a position outside the array. `array<T>, int -> T` */
  try_element_at(a: Arg, b: Arg): Column;
  /** The keys of a map. `map<K,V> -> array<K>` */
  map_keys(a: Arg): Column;
  /** The values of a map. `map<K,V> -> array<V>` */
  map_values(a: Arg): Column;
  /** The keys and values of a map, as structs. `map -> ?` */
  map_entries(a: Arg): Column;
  /** Whether a map has a key. `map, any -> boolean` */
  map_contains_key(a: Arg, b: Arg): Column;
  /** A map of an array of keys and an array of values. `array, array -> ?` */
  map_from_arrays(a: Arg, b: Arg): Column;
  /** A map of an array of structs, each with a key and a value. `array -> ?` */
  map_from_entries(a: Arg): Column;
  /** The entries of some maps in one. A key that two of them have fails the query. `map<K,V>, map<K,V>... -> map<K,V>` */
  map_concat(...more: Arg[]): Column;
  /** An array with `x -> y` or `(x, index) -> y` applied to each element. `array, lambda -> array<$1>` */
  transform(a: Arg, b: Lambda): Column;
  /** The elements for which `x -> test` or `(x, index) -> test` holds. `array, lambda -> $0` */
  filter(a: Arg, b: Lambda): Column;
  /** Whether `x -> test` holds for some element. `array, lambda -> boolean` */
  exists(a: Arg, b: Lambda): Column;
  /** Whether `x -> test` holds for every element. `array, lambda -> boolean` */
  forall(a: Arg, b: Lambda): Column;
  /** A start value merged with each element by `(sum, x) -> sum`, and then perhaps passed to `sum -> y`. `array, any, lambda, lambda? -> ?` */
  aggregate(a: Arg, b: Arg, c: Lambda, d?: Lambda): Column;
  /** A start value merged with each element by `(sum, x) -> sum`, and then perhaps passed to `sum -> y`. `array, any, lambda, lambda? -> ?` */
  reduce(a: Arg, b: Arg, c: Lambda, d?: Lambda): Column;
  /** An array of `(x, y) -> z` for the elements that two arrays have at each position. `array, array, lambda -> ?` */
  zip_with(a: Arg, b: Arg, c: Lambda): Column;
  /** The entries for which `(key, value) -> test` holds. `map, lambda -> $0` */
  map_filter(a: Arg, b: Lambda): Column;
  /** A map with the keys that `(key, value) -> key` gives. `map, lambda -> ?` */
  transform_keys(a: Arg, b: Lambda): Column;
  /** A map with the values that `(key, value) -> value` gives. `map, lambda -> ?` */
  transform_values(a: Arg, b: Lambda): Column;
  /** A map of `(key, a, b) -> value` for each key of two maps, whose keys have one type. `map, map, lambda -> ?` */
  map_zip_with(a: Arg, b: Arg, c: Lambda): Column;
}

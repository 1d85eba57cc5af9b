;; Finds the nearest centre of each point, 16 points (a tile) at a time.
;;
;; A vector holds two doubles, but eight 16-bit integers. So points and centres are rounded to a grid, and their dot
;; products there rule out every centre that cannot be the nearest. Those that are left, nearly always one, are
;; measured in doubles. The result is that of `nearestCenter` in vectors.ts, bit for bit: clustering/grid.ts proves it.
;;
;; Addresses are in bytes. A "column" is 64 bytes that hold an i32 for each point of the tile, and a "lane" is a
;; point's offset in one. The first four columns of the memory are:
;;     0  the squared length of the point on the grid
;;    64  the closeness that a centre must pass to be a candidate
;;   128  the number of candidates
;;   192  k less the candidate, if there is only one
;; A rounded tile is a column of squared lengths, and then for each pair of coordinates one with two i16s in a lane.
(module
  ;; Pages cost nothing until they are touched, and growing slows every typed array in the process.
  (memory (export "memory") 512)

  ;; clustering/layout.ts sets these, and its `Globals` says what they are.
  (global $k (export "k") (mut i32) (i32.const 0))
  (global $rowBytes (export "rowBytes") (mut i32) (i32.const 0))
  (global $tileBytes (export "tileBytes") (mut i32) (i32.const 0))
  (global $centers (export "centers") (mut i32) (i32.const 0))
  (global $anchor (export "anchor") (mut i32) (i32.const 0))
  (global $sums (export "sums") (mut i32) (i32.const 0))
  (global $tallies (export "tallies") (mut i32) (i32.const 0))
  (global $origin (export "origin") (mut i32) (i32.const 0))
  (global $scale (export "scale") (mut f64) (f64.const 0))
  (global $limit (export "limit") (mut i32) (i32.const 0))
  (global $slope (export "slope") (mut f32) (f32.const 0))
  (global $intercept (export "intercept") (mut f32) (f32.const 0))
  (global $gridCenters (export "gridCenters") (mut i32) (i32.const 0))
  (global $inside (export "inside") (mut i32) (i32.const 0))
  (global $insideEnd (export "insideEnd") (mut i32) (i32.const 0))
  (global $closeness (export "closeness") (mut i32) (i32.const 0))

  ;; Rounds four points to the grid, and writes them to their lanes in a tile, which start at $lanes.
  ;; A coordinate that is too large saturates, and so does the squared length, at 2^30.
  (func $roundFour (param $first i32) (param $lanes i32)
    (local $second i32) (local $third i32) (local $fourth i32) (local $from i32) (local $end i32) (local $to i32)
    (local $origin v128) (local $scale v128) (local $rounder v128) (local $most v128)
    (local $rounded v128) (local $lengths v128)
    (local.set $second (i32.add (local.get $first) (global.get $rowBytes)))
    (local.set $third (i32.add (local.get $second) (global.get $rowBytes)))
    (local.set $fourth (i32.add (local.get $third) (global.get $rowBytes)))
    (local.set $from (global.get $origin))
    (local.set $end (i32.add (local.get $from) (global.get $rowBytes)))
    (local.set $to (i32.add (local.get $lanes) (i32.const 64)))
    (local.set $scale (f64x2.splat (global.get $scale)))
    ;; Adding 1.5 * 2^23 to a float rounds it, and the sum's bits less those of 1.5 * 2^23 are the integer.
    (local.set $rounder (f32x4.splat (f32.const 0x1.8p23)))
    (local.set $most (i32x4.splat (i32.const 0x40000000)))
    (loop $eachPair
      (local.set $origin (v128.load (local.get $from)))
      (local.set $rounded (i16x8.narrow_i32x4_s
        (i32x4.sub
          (f32x4.add (local.get $rounder) (i8x16.shuffle 0 1 2 3 4 5 6 7 16 17 18 19 20 21 22 23
            (f32x4.demote_f64x2_zero
              (f64x2.mul (f64x2.sub (v128.load (local.get $first)) (local.get $origin)) (local.get $scale)))
            (f32x4.demote_f64x2_zero
              (f64x2.mul (f64x2.sub (v128.load (local.get $second)) (local.get $origin)) (local.get $scale)))))
          (local.get $rounder))
        (i32x4.sub
          (f32x4.add (local.get $rounder) (i8x16.shuffle 0 1 2 3 4 5 6 7 16 17 18 19 20 21 22 23
            (f32x4.demote_f64x2_zero
              (f64x2.mul (f64x2.sub (v128.load (local.get $third)) (local.get $origin)) (local.get $scale)))
            (f32x4.demote_f64x2_zero
              (f64x2.mul (f64x2.sub (v128.load (local.get $fourth)) (local.get $origin)) (local.get $scale)))))
          (local.get $rounder))))
      (v128.store (local.get $to) (local.get $rounded))
      (local.set $lengths (i32x4.min_u (local.get $most)
        (i32x4.add (local.get $lengths) (i32x4.dot_i16x8_s (local.get $rounded) (local.get $rounded)))))
      (local.set $first (i32.add (local.get $first) (i32.const 16)))
      (local.set $second (i32.add (local.get $second) (i32.const 16)))
      (local.set $third (i32.add (local.get $third) (i32.const 16)))
      (local.set $fourth (i32.add (local.get $fourth) (i32.const 16)))
      (local.set $to (i32.add (local.get $to) (i32.const 64)))
      (br_if $eachPair (i32.ne (local.tee $from (i32.add (local.get $from) (i32.const 16))) (local.get $end))))
    (v128.store (local.get $lanes) (local.get $lengths)))

  ;; Rounds $count points, and whatever follows them in the last tile.
  (func $round (export "round") (param $point i32) (param $count i32) (param $tile i32)
    (local $lane i32)
    (loop $eachTile
      (local.set $lane (i32.const 0))
      (loop $eachFourPoints
        (call $roundFour (local.get $point) (i32.add (local.get $tile) (local.get $lane)))
        (local.set $point (i32.add (local.get $point) (i32.shl (global.get $rowBytes) (i32.const 2))))
        (br_if $eachFourPoints (i32.ne (local.tee $lane (i32.add (local.get $lane) (i32.const 16))) (i32.const 64))))
      (local.set $tile (i32.add (local.get $tile) (global.get $tileBytes)))
      (br_if $eachTile (i32.gt_s (local.tee $count (i32.sub (local.get $count) (i32.const 16))) (i32.const 0)))))

  ;; Writes a column of closeness for each centre: its dot product with the point, less half its squared length.
  ;; It takes two centres at a time, a and b, so that eight sums stay in registers.
  (func $screen (param $tile i32)
    (local $center i32) (local $to i32) (local $toEnd i32) (local $start i32) (local $at i32) (local $end i32)
    (local $a v128) (local $b v128) (local $points v128)
    (local $a0 v128) (local $a1 v128) (local $a2 v128) (local $a3 v128)
    (local $b0 v128) (local $b1 v128) (local $b2 v128) (local $b3 v128)
    (local.set $center (global.get $gridCenters))
    (local.set $to (global.get $closeness))
    (local.set $toEnd (i32.add (local.get $to) (i32.shl (global.get $k) (i32.const 6))))
    (local.set $start (i32.add (local.get $tile) (i32.const 64)))
    (local.set $end (i32.add (local.get $start) (i32.shl (global.get $rowBytes) (i32.const 2))))
    (loop $eachTwoCenters
      (local.set $a0 (local.tee $a1 (local.tee $a2 (local.tee $a3 (v128.load32_splat offset=0 (local.get $center))))))
      (local.set $b0 (local.tee $b1 (local.tee $b2 (local.tee $b3 (v128.load32_splat offset=4 (local.get $center))))))
      (local.set $center (i32.add (local.get $center) (i32.const 8)))
      (local.set $at (local.get $start))
      (loop $eachPair
        (local.set $a (v128.load32_splat offset=0 (local.get $center)))
        (local.set $b (v128.load32_splat offset=4 (local.get $center)))
        (local.set $points (v128.load offset=0 (local.get $at)))
        (local.set $a0 (i32x4.add (local.get $a0) (i32x4.dot_i16x8_s (local.get $points) (local.get $a))))
        (local.set $b0 (i32x4.add (local.get $b0) (i32x4.dot_i16x8_s (local.get $points) (local.get $b))))
        (local.set $points (v128.load offset=16 (local.get $at)))
        (local.set $a1 (i32x4.add (local.get $a1) (i32x4.dot_i16x8_s (local.get $points) (local.get $a))))
        (local.set $b1 (i32x4.add (local.get $b1) (i32x4.dot_i16x8_s (local.get $points) (local.get $b))))
        (local.set $points (v128.load offset=32 (local.get $at)))
        (local.set $a2 (i32x4.add (local.get $a2) (i32x4.dot_i16x8_s (local.get $points) (local.get $a))))
        (local.set $b2 (i32x4.add (local.get $b2) (i32x4.dot_i16x8_s (local.get $points) (local.get $b))))
        (local.set $points (v128.load offset=48 (local.get $at)))
        (local.set $a3 (i32x4.add (local.get $a3) (i32x4.dot_i16x8_s (local.get $points) (local.get $a))))
        (local.set $b3 (i32x4.add (local.get $b3) (i32x4.dot_i16x8_s (local.get $points) (local.get $b))))
        (local.set $center (i32.add (local.get $center) (i32.const 8)))
        (br_if $eachPair (i32.ne (local.tee $at (i32.add (local.get $at) (i32.const 64))) (local.get $end))))
      (v128.store offset=0 (local.get $to) (local.get $a0))
      (v128.store offset=16 (local.get $to) (local.get $a1))
      (v128.store offset=32 (local.get $to) (local.get $a2))
      (v128.store offset=48 (local.get $to) (local.get $a3))
      (v128.store offset=64 (local.get $to) (local.get $b0))
      (v128.store offset=80 (local.get $to) (local.get $b1))
      (v128.store offset=96 (local.get $to) (local.get $b2))
      (v128.store offset=112 (local.get $to) (local.get $b3))
      (br_if $eachTwoCenters
        (i32.lt_u (local.tee $to (i32.add (local.get $to) (i32.const 128))) (local.get $toEnd)))))

  ;; Writes the closeness that a candidate must pass: the best of a centre inside the grid, less the margin of error.
  (func $setBars (param $tile i32)
    (local $entry i32) (local $column i32) (local $lane i32) (local $best v128) (local $halfDistance v128)
    (local $lengths v128) (local $best0 v128) (local $best1 v128) (local $best2 v128) (local $best3 v128)
    (local.set $best0 (local.tee $best1 (local.tee $best2 (local.tee $best3 (i32x4.splat (i32.const 0x80000000))))))
    (local.set $entry (global.get $inside))
    (loop $eachCenter
      (local.set $column (i32.load (local.get $entry)))
      (local.set $best0 (i32x4.max_s (local.get $best0) (v128.load offset=0 (local.get $column))))
      (local.set $best1 (i32x4.max_s (local.get $best1) (v128.load offset=16 (local.get $column))))
      (local.set $best2 (i32x4.max_s (local.get $best2) (v128.load offset=32 (local.get $column))))
      (local.set $best3 (i32x4.max_s (local.get $best3) (v128.load offset=48 (local.get $column))))
      (br_if $eachCenter
        (i32.ne (local.tee $entry (i32.add (local.get $entry) (i32.const 4))) (global.get $insideEnd))))
    (v128.store offset=0 (i32.const 64) (local.get $best0))
    (v128.store offset=16 (i32.const 64) (local.get $best1))
    (v128.store offset=32 (i32.const 64) (local.get $best2))
    (v128.store offset=48 (i32.const 64) (local.get $best3))
    (loop $eachFourPoints
      (local.set $best (v128.load offset=64 (local.get $lane)))
      (local.set $lengths (v128.load (i32.add (local.get $tile) (local.get $lane))))
      (v128.store (local.get $lane) (local.get $lengths))
      ;; At least half the squared distance: the 1 makes up for two halves that were rounded down.
      (local.set $halfDistance (i32x4.add (i32x4.splat (i32.const 1))
        (i32x4.sub (i32x4.shr_u (local.get $lengths) (i32.const 1)) (local.get $best))))
      (v128.store offset=64 (local.get $lane) (i32x4.sub (local.get $best) (i32x4.trunc_sat_f32x4_s
        (f32x4.add (f32x4.splat (global.get $intercept))
          (f32x4.mul (f32x4.splat (global.get $slope)) (f32x4.sqrt (f32x4.convert_i32x4_s (local.get $halfDistance))))))))
      (br_if $eachFourPoints (i32.ne (local.tee $lane (i32.add (local.get $lane) (i32.const 16))) (i32.const 64)))))

  ;; Counts the candidates of each point. Summing that count as it runs tells where a lone candidate was.
  (func $countCandidates
    (local $column i32) (local $end i32)
    (local $bar0 v128) (local $bar1 v128) (local $bar2 v128) (local $bar3 v128)
    (local $count0 v128) (local $count1 v128) (local $count2 v128) (local $count3 v128)
    (local $since0 v128) (local $since1 v128) (local $since2 v128) (local $since3 v128)
    (local.set $bar0 (v128.load offset=0 (i32.const 64)))
    (local.set $bar1 (v128.load offset=16 (i32.const 64)))
    (local.set $bar2 (v128.load offset=32 (i32.const 64)))
    (local.set $bar3 (v128.load offset=48 (i32.const 64)))
    (local.set $column (global.get $closeness))
    (local.set $end (i32.add (local.get $column) (i32.shl (global.get $k) (i32.const 6))))
    (loop $eachCenter
      ;; A comparison gives -1 for true.
      (local.set $count0
        (i32x4.sub (local.get $count0) (i32x4.gt_s (v128.load offset=0 (local.get $column)) (local.get $bar0))))
      (local.set $since0 (i32x4.add (local.get $since0) (local.get $count0)))
      (local.set $count1
        (i32x4.sub (local.get $count1) (i32x4.gt_s (v128.load offset=16 (local.get $column)) (local.get $bar1))))
      (local.set $since1 (i32x4.add (local.get $since1) (local.get $count1)))
      (local.set $count2
        (i32x4.sub (local.get $count2) (i32x4.gt_s (v128.load offset=32 (local.get $column)) (local.get $bar2))))
      (local.set $since2 (i32x4.add (local.get $since2) (local.get $count2)))
      (local.set $count3
        (i32x4.sub (local.get $count3) (i32x4.gt_s (v128.load offset=48 (local.get $column)) (local.get $bar3))))
      (local.set $since3 (i32x4.add (local.get $since3) (local.get $count3)))
      (br_if $eachCenter (i32.ne (local.tee $column (i32.add (local.get $column) (i32.const 64))) (local.get $end))))
    (v128.store offset=0 (i32.const 128) (local.get $count0))
    (v128.store offset=16 (i32.const 128) (local.get $count1))
    (v128.store offset=32 (i32.const 128) (local.get $count2))
    (v128.store offset=48 (i32.const 128) (local.get $count3))
    (v128.store offset=0 (i32.const 192) (local.get $since0))
    (v128.store offset=16 (i32.const 192) (local.get $since1))
    (v128.store offset=32 (i32.const 192) (local.get $since2))
    (v128.store offset=48 (i32.const 192) (local.get $since3)))

  ;; The closeness that makes a centre a point's candidate. The screen says nothing of a point that is off the grid.
  (func $barOf (param $lane i32) (result i32)
    (select (i32.const 0x80000000) (i32.load offset=64 (local.get $lane))
      (i32.gt_s (i32.load (local.get $lane)) (global.get $limit))))

  (func $squaredDistance (param $point i32) (param $label i32) (result f64)
    (local $center i32) (local $end i32) (local $gap v128) (local $squares v128)
    (local.set $center (i32.add (global.get $centers) (i32.mul (local.get $label) (global.get $rowBytes))))
    (local.set $end (i32.add (local.get $point) (global.get $rowBytes)))
    (loop $eachPair
      (local.set $gap (f64x2.sub (v128.load (local.get $point)) (v128.load (local.get $center))))
      (local.set $squares (f64x2.add (local.get $squares) (f64x2.mul (local.get $gap) (local.get $gap))))
      (local.set $center (i32.add (local.get $center) (i32.const 16)))
      (br_if $eachPair (i32.ne (local.tee $point (i32.add (local.get $point) (i32.const 16))) (local.get $end))))
    (f64.add (f64x2.extract_lane 0 (local.get $squares)) (f64x2.extract_lane 1 (local.get $squares))))

  ;; The first of the nearest, in doubles, among the candidates of a point in the last tile.
  (func $settle (param $point i32) (param $lane i32) (result i32)
    (local $bar i32) (local $column i32) (local $c i32) (local $nearest i32) (local $distance f64) (local $least f64)
    (local.set $bar (call $barOf (local.get $lane)))
    (local.set $column (i32.add (global.get $closeness) (local.get $lane)))
    (local.set $least (f64.const inf))
    (loop $eachCenter
      (if (i32.ge_s (i32.load (local.get $column)) (local.get $bar)) (then
        (local.set $distance (call $squaredDistance (local.get $point) (local.get $c)))
        (if (f64.lt (local.get $distance) (local.get $least)) (then
          (local.set $least (local.get $distance))
          (local.set $nearest (local.get $c))))))
      (local.set $column (i32.add (local.get $column) (i32.const 64)))
      (br_if $eachCenter (i32.ne (local.tee $c (i32.add (local.get $c) (i32.const 1))) (global.get $k))))
    (local.get $nearest))

  ;; A bit for each candidate of a point in the last tile. k is at most 32.
  (func $candidatesOf (param $lane i32) (result i32)
    (local $bar i32) (local $column i32) (local $c i32) (local $bits i32)
    (local.set $bar (call $barOf (local.get $lane)))
    (local.set $column (i32.add (global.get $closeness) (local.get $lane)))
    (loop $eachCenter
      (local.set $bits
        (i32.or (local.get $bits) (i32.shl (i32.ge_s (i32.load (local.get $column)) (local.get $bar)) (local.get $c))))
      (local.set $column (i32.add (local.get $column) (i32.const 64)))
      (br_if $eachCenter (i32.ne (local.tee $c (i32.add (local.get $c) (i32.const 1))) (global.get $k))))
    (local.get $bits))

  ;; The like of $settle, for such bits.
  (func $nearestOf (param $point i32) (param $candidates i32) (result i32)
    (local $nearest i32) (local $distance f64) (local $least f64)
    (if (i32.eq (i32.popcnt (local.get $candidates)) (i32.const 1)) (then (return (i32.ctz (local.get $candidates)))))
    (local.set $least (f64.const inf))
    (loop $eachCandidate
      (local.set $distance (call $squaredDistance (local.get $point) (i32.ctz (local.get $candidates))))
      (if (f64.lt (local.get $distance) (local.get $least)) (then
        (local.set $least (local.get $distance))
        (local.set $nearest (i32.ctz (local.get $candidates)))))
      (br_if $eachCandidate
        (local.tee $candidates (i32.and (local.get $candidates) (i32.sub (local.get $candidates) (i32.const 1))))))
    (local.get $nearest))

  ;; Writes each point's lone candidate. Gives a bit for each of the first $count that has several, or is off the grid.
  (func $judge (param $tile i32) (param $count i32) (param $labels i32) (result i32)
    (local $lane i32) (local $inDoubt i32)
    (call $screen (local.get $tile))
    (call $setBars (local.get $tile))
    (call $countCandidates)
    (loop $eachFourPoints
      (v128.store (i32.add (local.get $labels) (local.get $lane))
        (i32x4.sub (i32x4.splat (global.get $k)) (v128.load offset=192 (local.get $lane))))
      (local.set $inDoubt (i32.or (local.get $inDoubt) (i32.shl
        (i32x4.bitmask (v128.or
          (i32x4.ne (v128.load offset=128 (local.get $lane)) (i32x4.splat (i32.const 1)))
          (i32x4.gt_s (v128.load (local.get $lane)) (i32x4.splat (global.get $limit)))))
        (i32.shr_u (local.get $lane) (i32.const 2)))))
      (br_if $eachFourPoints (i32.ne (local.tee $lane (i32.add (local.get $lane) (i32.const 16))) (i32.const 64))))
    (call $firstBits (local.get $inDoubt) (local.get $count)))

  (func $firstBits (param $bits i32) (param $count i32) (result i32)
    (select
      (i32.and (local.get $bits) (i32.sub (i32.shl (i32.const 1) (local.get $count)) (i32.const 1)))
      (local.get $bits)
      (i32.lt_u (local.get $count) (i32.const 16))))

  ;; A bit for each lane in which two columns differ.
  (func $differences (param $a i32) (param $b i32) (result i32)
    (i8x16.bitmask (i8x16.narrow_i16x8_s
      (i16x8.narrow_i32x4_s
        (i32x4.ne (v128.load offset=0 (local.get $a)) (v128.load offset=0 (local.get $b)))
        (i32x4.ne (v128.load offset=16 (local.get $a)) (v128.load offset=16 (local.get $b))))
      (i16x8.narrow_i32x4_s
        (i32x4.ne (v128.load offset=32 (local.get $a)) (v128.load offset=32 (local.get $b)))
        (i32x4.ne (v128.load offset=48 (local.get $a)) (v128.load offset=48 (local.get $b)))))))

  ;; Writes each point's squared distance to the centre of its label, and adds the point to row $firstRow + label of the
  ;; totals. Points are added one by one, so no result depends on where a block ends.
  (func $accumulate (param $point i32) (param $count i32) (param $labels i32) (param $distances i32) (param $firstRow i32)
    (local $label i32) (local $center i32) (local $sum i32) (local $anchor i32) (local $end i32) (local $tally i32)
    (local $pair v128) (local $gap v128) (local $squares v128) (local $distance f64)
    (loop $eachPoint
      (local.set $label (i32.load (local.get $labels)))
      (local.set $center (i32.add (global.get $centers) (i32.mul (local.get $label) (global.get $rowBytes))))
      (local.set $label (i32.add (local.get $label) (local.get $firstRow)))
      (local.set $sum (i32.add (global.get $sums) (i32.mul (local.get $label) (global.get $rowBytes))))
      (local.set $tally (i32.add (global.get $tallies) (i32.shl (local.get $label) (i32.const 4))))
      (local.set $anchor (global.get $anchor))
      (local.set $end (i32.add (local.get $point) (global.get $rowBytes)))
      (local.set $squares (v128.const f64x2 0 0))
      (loop $eachPair
        (local.set $pair (v128.load (local.get $point)))
        (local.set $gap (f64x2.sub (local.get $pair) (v128.load (local.get $center))))
        (local.set $squares (f64x2.add (local.get $squares) (f64x2.mul (local.get $gap) (local.get $gap))))
        (v128.store (local.get $sum)
          (f64x2.add (v128.load (local.get $sum)) (f64x2.sub (local.get $pair) (v128.load (local.get $anchor)))))
        (local.set $center (i32.add (local.get $center) (i32.const 16)))
        (local.set $sum (i32.add (local.get $sum) (i32.const 16)))
        (local.set $anchor (i32.add (local.get $anchor) (i32.const 16)))
        (br_if $eachPair (i32.ne (local.tee $point (i32.add (local.get $point) (i32.const 16))) (local.get $end))))
      (local.set $distance
        (f64.add (f64x2.extract_lane 0 (local.get $squares)) (f64x2.extract_lane 1 (local.get $squares))))
      (f64.store (local.get $distances) (local.get $distance))
      (v128.store (local.get $tally) (f64x2.add (v128.load (local.get $tally))
        (f64x2.replace_lane 1 (f64x2.splat (local.get $distance)) (f64.const 1))))
      (local.set $labels (i32.add (local.get $labels) (i32.const 4)))
      (local.set $distances (i32.add (local.get $distances) (i32.const 8)))
      (br_if $eachPoint (local.tee $count (i32.sub (local.get $count) (i32.const 1))))))

  ;; Writes each point's nearest centre (an i32) and squared distance, and adds it to the totals. $tile is room for one.
  (func (export "assign")
    (param $points i32) (param $count i32) (param $labels i32) (param $distances i32) (param $tile i32)
    (local $inTile i32) (local $inDoubt i32) (local $index i32) (local $lane i32)
    (loop $eachTile
      (local.set $inTile (select (local.get $count) (i32.const 16) (i32.lt_u (local.get $count) (i32.const 16))))
      (call $round (local.get $points) (local.get $inTile) (local.get $tile))
      (local.set $inDoubt (call $judge (local.get $tile) (local.get $inTile) (local.get $labels)))
      (loop $eachInDoubt (if (local.get $inDoubt) (then
        (local.set $lane (i32.shl (local.tee $index (i32.ctz (local.get $inDoubt))) (i32.const 2)))
        (i32.store (i32.add (local.get $labels) (local.get $lane))
          (call $settle
            (i32.add (local.get $points) (i32.mul (local.get $index) (global.get $rowBytes))) (local.get $lane)))
        (local.set $inDoubt (i32.and (local.get $inDoubt) (i32.sub (local.get $inDoubt) (i32.const 1))))
        (br $eachInDoubt))))
      (call $accumulate (local.get $points) (local.get $inTile) (local.get $labels) (local.get $distances) (i32.const 0))
      (local.set $points (i32.add (local.get $points) (i32.shl (global.get $rowBytes) (i32.const 4))))
      (local.set $labels (i32.add (local.get $labels) (i32.const 64)))
      (local.set $distances (i32.add (local.get $distances) (i32.const 128)))
      (br_if $eachTile (local.tee $count (i32.sub (local.get $count) (local.get $inTile))))))

  ;; Lists the rounded points whose doubles are needed, each as its index and its candidates, and gives their number.
  ;; Those are the points in doubt, and with $hasLabels also those whose label changes. Without, it labels the others.
  (func (export "sift") (param $tile i32) (param $count i32) (param $labels i32) (param $hasLabels i32) (param $list i32)
    (result i32)
    (local $done i32) (local $left i32) (local $needed i32) (local $index i32) (local $entry i32)
    (local.set $entry (local.get $list))
    (loop $eachTile
      (local.set $left (i32.sub (local.get $count) (local.get $done)))
      (local.set $needed
        (call $judge (local.get $tile) (local.get $left)
          (select (i32.const 192) (local.get $labels) (local.get $hasLabels))))
      (if (local.get $hasLabels) (then
        (local.set $needed (i32.or (local.get $needed)
          (call $firstBits (call $differences (i32.const 192) (local.get $labels)) (local.get $left))))))
      (loop $eachNeeded (if (local.get $needed) (then
        (local.set $index (i32.ctz (local.get $needed)))
        (i32.store offset=0 (local.get $entry) (i32.add (local.get $done) (local.get $index)))
        (i32.store offset=4 (local.get $entry) (call $candidatesOf (i32.shl (local.get $index) (i32.const 2))))
        (local.set $entry (i32.add (local.get $entry) (i32.const 8)))
        (local.set $needed (i32.and (local.get $needed) (i32.sub (local.get $needed) (i32.const 1))))
        (br $eachNeeded))))
      (local.set $tile (i32.add (local.get $tile) (global.get $tileBytes)))
      (local.set $labels (i32.add (local.get $labels) (i32.const 64)))
      (br_if $eachTile (i32.lt_u (local.tee $done (i32.add (local.get $done) (i32.const 16))) (local.get $count))))
    (i32.shr_u (i32.sub (local.get $entry) (local.get $list)) (i32.const 3)))

  ;; Labels the listed points, of those at $points. With $hasLabels, it adds each whose label changes to the
  ;; totals: to the row of its new label, and to row k + its old one.
  (func (export "relabel")
    (param $points i32) (param $count i32) (param $labels i32) (param $hasLabels i32) (param $entry i32)
    (local $point i32) (local $label i32) (local $nearest i32)
    (loop $eachPoint
      (local.set $point
        (i32.add (local.get $points) (i32.mul (i32.load offset=0 (local.get $entry)) (global.get $rowBytes))))
      (local.set $label (i32.add (local.get $labels) (i32.shl (i32.load offset=0 (local.get $entry)) (i32.const 2))))
      (local.set $nearest (call $nearestOf (local.get $point) (i32.load offset=4 (local.get $entry))))
      (if (i32.and (local.get $hasLabels) (i32.ne (local.get $nearest) (i32.load (local.get $label)))) (then
        ;; The entry has been read, and serves as room for the distance.
        (call $accumulate (local.get $point) (i32.const 1) (local.get $label) (local.get $entry) (global.get $k))
        (i32.store (local.get $label) (local.get $nearest))
        (call $accumulate (local.get $point) (i32.const 1) (local.get $label) (local.get $entry) (i32.const 0))))
      (i32.store (local.get $label) (local.get $nearest))
      (local.set $entry (i32.add (local.get $entry) (i32.const 8)))
      (br_if $eachPoint (local.tee $count (i32.sub (local.get $count) (i32.const 1)))))))

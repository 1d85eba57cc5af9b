;; The inner loops of Lloyd's algorithm. Points come in tiles of 8, stored coordinate by coordinate, so that one
;; coordinate of a tile is four vectors. Distances are sums of squared differences, in coordinate order, and so
;; equal to the plain loop's bit for bit. Addresses are in bytes.
(module
  (memory (export "memory") 1)

  ;; For each point, writes its nearest centre (an i64) and the squared distance to it. Ties go to the first.
  (func (export "assign")
    (param $tile i32) (param $tiles i32) (param $dimension i32) (param $centers i32) (param $k i32)
    (param $labels i32) (param $distances i32)
    (local $center i32) (local $c i32) (local $at i32) (local $tileEnd i32)
    (local $coordinate v128) (local $gap v128) (local $label v128)
    (local $sum0 v128) (local $sum1 v128) (local $sum2 v128) (local $sum3 v128)
    (loop $eachTile
      (local.set $tileEnd (i32.add (local.get $tile) (i32.shl (local.get $dimension) (i32.const 6))))
      (local.set $center (local.get $centers))
      (local.set $c (i32.const 0))
      (v128.store offset=0 (local.get $distances) (v128.const f64x2 inf inf))
      (v128.store offset=16 (local.get $distances) (v128.const f64x2 inf inf))
      (v128.store offset=32 (local.get $distances) (v128.const f64x2 inf inf))
      (v128.store offset=48 (local.get $distances) (v128.const f64x2 inf inf))
      (loop $eachCenter
        (local.set $sum0 (local.tee $sum1 (local.tee $sum2 (local.tee $sum3 (v128.const f64x2 0 0)))))
        (local.set $at (local.get $tile))
        (loop $eachCoordinate
          (local.set $coordinate (v128.load64_splat (local.get $center)))
          (local.set $gap (f64x2.sub (v128.load offset=0 (local.get $at)) (local.get $coordinate)))
          (local.set $sum0 (f64x2.add (local.get $sum0) (f64x2.mul (local.get $gap) (local.get $gap))))
          (local.set $gap (f64x2.sub (v128.load offset=16 (local.get $at)) (local.get $coordinate)))
          (local.set $sum1 (f64x2.add (local.get $sum1) (f64x2.mul (local.get $gap) (local.get $gap))))
          (local.set $gap (f64x2.sub (v128.load offset=32 (local.get $at)) (local.get $coordinate)))
          (local.set $sum2 (f64x2.add (local.get $sum2) (f64x2.mul (local.get $gap) (local.get $gap))))
          (local.set $gap (f64x2.sub (v128.load offset=48 (local.get $at)) (local.get $coordinate)))
          (local.set $sum3 (f64x2.add (local.get $sum3) (f64x2.mul (local.get $gap) (local.get $gap))))
          (local.set $center (i32.add (local.get $center) (i32.const 8)))
          (br_if $eachCoordinate
            (i32.ne (local.tee $at (i32.add (local.get $at) (i32.const 64))) (local.get $tileEnd))))
        (local.set $label (i64x2.splat (i64.extend_i32_u (local.get $c))))
        (local.set $gap (v128.load offset=0 (local.get $distances)))
        (v128.store offset=0 (local.get $distances) (f64x2.pmin (local.get $gap) (local.get $sum0)))
        (v128.store offset=0 (local.get $labels) (v128.bitselect
          (local.get $label) (v128.load offset=0 (local.get $labels)) (f64x2.lt (local.get $sum0) (local.get $gap))))
        (local.set $gap (v128.load offset=16 (local.get $distances)))
        (v128.store offset=16 (local.get $distances) (f64x2.pmin (local.get $gap) (local.get $sum1)))
        (v128.store offset=16 (local.get $labels) (v128.bitselect
          (local.get $label) (v128.load offset=16 (local.get $labels)) (f64x2.lt (local.get $sum1) (local.get $gap))))
        (local.set $gap (v128.load offset=32 (local.get $distances)))
        (v128.store offset=32 (local.get $distances) (f64x2.pmin (local.get $gap) (local.get $sum2)))
        (v128.store offset=32 (local.get $labels) (v128.bitselect
          (local.get $label) (v128.load offset=32 (local.get $labels)) (f64x2.lt (local.get $sum2) (local.get $gap))))
        (local.set $gap (v128.load offset=48 (local.get $distances)))
        (v128.store offset=48 (local.get $distances) (f64x2.pmin (local.get $gap) (local.get $sum3)))
        (v128.store offset=48 (local.get $labels) (v128.bitselect
          (local.get $label) (v128.load offset=48 (local.get $labels)) (f64x2.lt (local.get $sum3) (local.get $gap))))
        (br_if $eachCenter (i32.ne (local.tee $c (i32.add (local.get $c) (i32.const 1))) (local.get $k))))
      (local.set $tile (local.get $tileEnd))
      (local.set $labels (i32.add (local.get $labels) (i32.const 64)))
      (local.set $distances (i32.add (local.get $distances) (i32.const 64)))
      (br_if $eachTile (local.tee $tiles (i32.sub (local.get $tiles) (i32.const 1))))))

  ;; Adds each point to the row of its centre, which holds a sum for each coordinate and then a count.
  ;; Gives the sum of the distances.
  (func (export "accumulate")
    (param $tiles i32) (param $count i32) (param $dimension i32) (param $rows i32)
    (param $labels i32) (param $distances i32) (result f64)
    (local $point i32) (local $at i32) (local $row i32) (local $rowEnd i32) (local $cost f64)
    (loop $eachPoint
      (local.set $at (i32.add
        (i32.add (local.get $tiles) (i32.shl (i32.and (local.get $point) (i32.const 7)) (i32.const 3)))
        (i32.shl (i32.mul (i32.shr_u (local.get $point) (i32.const 3)) (local.get $dimension)) (i32.const 6))))
      (local.set $row (i32.add (local.get $rows) (i32.shl
        (i32.mul (i32.load (local.get $labels)) (i32.add (local.get $dimension) (i32.const 1))) (i32.const 3))))
      (local.set $rowEnd (i32.add (local.get $row) (i32.shl (local.get $dimension) (i32.const 3))))
      (loop $eachCoordinate
        (f64.store (local.get $row) (f64.add (f64.load (local.get $row)) (f64.load (local.get $at))))
        (local.set $at (i32.add (local.get $at) (i32.const 64)))
        (br_if $eachCoordinate
          (i32.ne (local.tee $row (i32.add (local.get $row) (i32.const 8))) (local.get $rowEnd))))
      (f64.store (local.get $row) (f64.add (f64.load (local.get $row)) (f64.const 1)))
      (local.set $cost (f64.add (local.get $cost) (f64.load (local.get $distances))))
      (local.set $labels (i32.add (local.get $labels) (i32.const 8)))
      (local.set $distances (i32.add (local.get $distances) (i32.const 8)))
      (br_if $eachPoint (i32.ne (local.tee $point (i32.add (local.get $point) (i32.const 1))) (local.get $count))))
    (local.get $cost)))

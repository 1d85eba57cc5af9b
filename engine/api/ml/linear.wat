;; Products of a block's points, which are rows of doubles, $rowBytes long. Addresses are in bytes.
(module
  ;; Pages cost nothing until they are touched, and growing slows every typed array in the process.
  (memory (export "memory") 512)

  ;; Subtracts the row at $origin from each point, in place.
  (func (export "subtract") (param $points i32) (param $count i32) (param $rowBytes i32) (param $origin i32)
    (local $at i32) (local $end i32)
    (local.set $end (i32.add (local.get $origin) (local.get $rowBytes)))
    (loop $eachPoint
      (local.set $at (local.get $origin))
      (loop $eachPair
        (v128.store (local.get $points) (f64x2.sub (v128.load (local.get $points)) (v128.load (local.get $at))))
        (local.set $points (i32.add (local.get $points) (i32.const 16)))
        (br_if $eachPair (i32.ne (local.tee $at (i32.add (local.get $at) (i32.const 16))) (local.get $end))))
      (br_if $eachPoint (local.tee $count (i32.sub (local.get $count) (i32.const 1))))))

  ;; Writes the dot product of each point with the row at $weights.
  (func (export "multiply")
    (param $points i32) (param $count i32) (param $rowBytes i32) (param $weights i32) (param $products i32)
    (local $at i32) (local $end i32) (local $sum v128)
    (local.set $end (i32.add (local.get $weights) (local.get $rowBytes)))
    (loop $eachPoint
      (local.set $at (local.get $weights))
      (local.set $sum (v128.const f64x2 0 0))
      (loop $eachPair
        (local.set $sum
          (f64x2.add (local.get $sum) (f64x2.mul (v128.load (local.get $points)) (v128.load (local.get $at)))))
        (local.set $points (i32.add (local.get $points) (i32.const 16)))
        (br_if $eachPair (i32.ne (local.tee $at (i32.add (local.get $at) (i32.const 16))) (local.get $end))))
      (f64.store (local.get $products)
        (f64.add (f64x2.extract_lane 0 (local.get $sum)) (f64x2.extract_lane 1 (local.get $sum))))
      (local.set $products (i32.add (local.get $products) (i32.const 8)))
      (br_if $eachPoint (local.tee $count (i32.sub (local.get $count) (i32.const 1))))))

  ;; Adds to the $sumBytes at $sum the start of each point, times that point's factor. Factors are $factorStep bytes
  ;; apart. It takes four points at a time, so points of zeros, with finite factors, must fill the last four.
  (func (export "addWeighted")
    (param $points i32) (param $count i32) (param $rowBytes i32)
    (param $factors i32) (param $factorStep i32) (param $sum i32) (param $sumBytes i32)
    (local $at i32) (local $to i32) (local $end i32) (local $twoRows i32) (local $threeRows i32)
    (local $factor0 v128) (local $factor1 v128) (local $factor2 v128) (local $factor3 v128)
    (local.set $end (i32.add (local.get $sum) (local.get $sumBytes)))
    (local.set $twoRows (i32.mul (local.get $rowBytes) (i32.const 2)))
    (local.set $threeRows (i32.mul (local.get $rowBytes) (i32.const 3)))
    (loop $eachFourPoints
      (local.set $factor0 (v128.load64_splat (local.get $factors)))
      (local.set $factor1 (v128.load64_splat (local.tee $factors (i32.add (local.get $factors) (local.get $factorStep)))))
      (local.set $factor2 (v128.load64_splat (local.tee $factors (i32.add (local.get $factors) (local.get $factorStep)))))
      (local.set $factor3 (v128.load64_splat (local.tee $factors (i32.add (local.get $factors) (local.get $factorStep)))))
      (local.set $factors (i32.add (local.get $factors) (local.get $factorStep)))
      (local.set $at (local.get $points))
      (local.set $to (local.get $sum))
      (loop $eachPair
        (v128.store (local.get $to) (f64x2.add (v128.load (local.get $to)) (f64x2.add
          (f64x2.add
            (f64x2.mul (local.get $factor0) (v128.load (local.get $at)))
            (f64x2.mul (local.get $factor1) (v128.load (i32.add (local.get $at) (local.get $rowBytes)))))
          (f64x2.add
            (f64x2.mul (local.get $factor2) (v128.load (i32.add (local.get $at) (local.get $twoRows))))
            (f64x2.mul (local.get $factor3) (v128.load (i32.add (local.get $at) (local.get $threeRows))))))))
        (local.set $at (i32.add (local.get $at) (i32.const 16)))
        (br_if $eachPair (i32.ne (local.tee $to (i32.add (local.get $to) (i32.const 16))) (local.get $end))))
      (local.set $points (i32.add (local.get $points) (i32.shl (local.get $rowBytes) (i32.const 2))))
      (br_if $eachFourPoints
        (i32.gt_s (local.tee $count (i32.sub (local.get $count) (i32.const 4))) (i32.const 0))))))

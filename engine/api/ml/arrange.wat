;; Turns points that are laid out as in a cached batch into the rows that the kernels read, in a kernel's own memory.
;; Addresses are in bytes, and $rowBytes is the length of a row with its padding.
(module
  (import "kernel" "memory" (memory 1))

  ;; From points of odd length, one after another. It reads one number past their end.
  (func (export "padRows") (param $from i32) (param $to i32) (param $count i32) (param $rowBytes i32)
    (local $end i32)
    (loop $eachPoint
      (local.set $end (i32.add (local.get $to) (local.get $rowBytes)))
      (loop $eachPair
        (v128.store (local.get $to) (v128.load (local.get $from)))
        (local.set $from (i32.add (local.get $from) (i32.const 16)))
        (br_if $eachPair (i32.ne (local.tee $to (i32.add (local.get $to) (i32.const 16))) (local.get $end))))
      (i64.store (i32.sub (local.get $end) (i32.const 8)) (i64.const 0))
      (local.set $from (i32.sub (local.get $from) (i32.const 8)))
      (br_if $eachPoint (local.tee $count (i32.sub (local.get $count) (i32.const 1))))))

  ;; From a column for each number of a row, $columnBytes apart. It takes two points at a time, so it writes one row
  ;; too many if $count is odd.
  (func (export "joinColumns")
    (param $from i32) (param $to i32) (param $count i32) (param $rowBytes i32) (param $columnBytes i32)
    (local $at i32) (local $end i32) (local $even v128) (local $odd v128)
    (loop $eachTwoPoints
      (local.set $at (local.get $from))
      (local.set $end (i32.add (local.get $to) (local.get $rowBytes)))
      (loop $eachPair
        (local.set $even (v128.load (local.get $at)))
        (local.set $odd (v128.load (local.tee $at (i32.add (local.get $at) (local.get $columnBytes)))))
        (local.set $at (i32.add (local.get $at) (local.get $columnBytes)))
        (v128.store (local.get $to)
          (i8x16.shuffle 0 1 2 3 4 5 6 7 16 17 18 19 20 21 22 23 (local.get $even) (local.get $odd)))
        (v128.store (i32.add (local.get $to) (local.get $rowBytes))
          (i8x16.shuffle 8 9 10 11 12 13 14 15 24 25 26 27 28 29 30 31 (local.get $even) (local.get $odd)))
        (br_if $eachPair (i32.ne (local.tee $to (i32.add (local.get $to) (i32.const 16))) (local.get $end))))
      (local.set $to (i32.add (local.get $to) (local.get $rowBytes)))
      (local.set $from (i32.add (local.get $from) (i32.const 16)))
      (br_if $eachTwoPoints
        (i32.gt_s (local.tee $count (i32.sub (local.get $count) (i32.const 2))) (i32.const 0))))))

(* The kernel's rules and axioms, proved once from Rocq's own integers and reals. *)

From Coq Require Export ZArith Reals Lia Lra.
From Coq Require Import List Classical ClassicalDescription.
From Coq Require Import FunctionalExtensionality PropExtensionality.
From Coq Require IndefiniteDescription.

Notation integer := Z.
Notation real := R.
Notation outcome := (Z -> Z).
Notation log := ln.
Notation floor := Int_part.
Global Open Scope R_scope.

(** Choice and recursion *)

Definition choose {A : Type} (c : Prop) (a b : A) : A :=
  if excluded_middle_informative c then a else b.

Notation "'If' c 'then' a 'else' b" := (choose c a b) (at level 200, c, a, b at level 200).

Lemma choose_cases {A : Type} (c : Prop) (a b : A) :
  (c -> (If c then a else b) = a) /\ (~ c -> (If c then a else b) = b).
Proof. unfold choose. destruct (excluded_middle_informative c); tauto. Qed.

Fixpoint repeated {A : Type} (base : A) (step : integer -> A -> A) (count : nat) : A :=
  match count with
  | O => base
  | S earlier => step (Z.of_nat count) (repeated base step earlier)
  end.

Definition recur {A : Type} (base : A) (step : integer -> A -> A) (count : integer) : A :=
  repeated base step (Z.to_nat count).

Lemma by_recursion {A : Type} (base : A) step m :
  recur base step m = If (m <= 0)%Z then base else step m (recur base step (m - 1)%Z).
Proof.
  unfold choose, recur. destruct (excluded_middle_informative _).
  - now replace (Z.to_nat m) with O by lia.
  - replace (Z.to_nat m) with (S (Z.to_nat (m - 1))) by lia.
    cbn [repeated]. f_equal. lia.
Qed.

Lemma by_induction (p : integer -> Prop) :
  p 0%Z -> (forall m, (0 <= m)%Z -> p m -> p (m + 1)%Z) -> forall m, (0 <= m)%Z -> p m.
Proof. exact (natlike_ind p). Qed.

Global Opaque choose recur.

(** Equality *)

(* A defined name equals its body. *)
Notation unfolding name :=
  (eq_refl : name = ltac:(let body := eval red in name in exact body)) (only parsing).

Lemma by_congruence {A B : Type} {f g : A -> B} {a b : A} : f = g -> a = b -> f a = g b.
Proof. congruence. Qed.

Lemma by_extensionality {A B : Type} (f g : A -> B) : (forall x, f x = g x) -> f = g.
Proof. apply functional_extensionality. Qed.

Lemma by_conversion {p q : Prop} : p = q -> p -> q.
Proof. now intros ->. Qed.

Lemma equal_truths (p q : Prop) :
  (p = q -> (p -> q) /\ (q -> p)) /\ ((p -> q) /\ (q -> p) -> p = q).
Proof. split. - now intros ->. - apply propositional_extensionality. Qed.

(** The eight axioms *)

Lemma axiom_exp_add : forall x y, exp (x + y) = exp x * exp y.
Proof. exact exp_plus. Qed.

Lemma axiom_exp_tangent : forall x, 1 + x <= exp x.
Proof. exact exp_ineq1_le. Qed.

Lemma axiom_exp_log : forall x, x > 0 -> exp (log x) = x.
Proof. exact exp_ln. Qed.

Lemma axiom_sqrt_square : forall x, x >= 0 -> sqrt x >= 0 /\ sqrt x ^ 2 = x.
Proof. intros x H. split. - apply Rle_ge, sqrt_pos. - apply pow2_sqrt. lra. Qed.

Lemma axiom_inverse : forall x, x <> 0 -> x * / x = 1.
Proof. exact Rinv_r. Qed.

Lemma axiom_floor : forall x, IZR (floor x) <= x /\ x < IZR (floor x) + 1.
Proof. intros x. pose proof (base_Int_part x). lra. Qed.

Lemma axiom_completeness : forall (S : real -> Prop) x b, S x -> (forall y, S y -> y <= b) ->
  ~ forall r, ~ ((forall y, S y -> y <= r) /\ forall u, (forall y, S y -> y <= u) -> r <= u).
Proof.
  intros S x b member bounded none.
  destruct (completeness S (ex_intro _ b bounded) (ex_intro _ x member)) as [r least].
  exact (none r least).
Qed.

(* Only what mentions `choice` rests on the axiom of indefinite description. *)
Definition choice (S : (integer -> real) -> Prop) : integer -> real :=
  match excluded_middle_informative (exists v, S v) with
  | left some => proj1_sig (IndefiniteDescription.constructive_indefinite_description S some)
  | right _ => fun _ => 0
  end.

Lemma axiom_choice : forall (S : (integer -> real) -> Prop) v, S v -> S (choice S).
Proof.
  intros S v member. unfold choice. destruct (excluded_middle_informative _) as [some | none].
  - apply proj2_sig.
  - destruct none. now exists v.
Qed.

Global Opaque choice.

(** Derivatives, and the mean-value rule *)

Definition slope_is (f : real -> real) (x slope : real) : Prop := derivable_pt_lim f x slope.

Lemma slope_constant c x : slope_is (fun _ => c) x 0.
Proof. apply derivable_pt_lim_const. Qed.

Lemma slope_variable x : slope_is (fun x => x) x 1.
Proof. apply derivable_pt_lim_id. Qed.

Section Slopes.
  Context {f g : real -> real} {x a b : real}.

  Lemma slope_equal : slope_is f x a -> a = b -> slope_is f x b.
  Proof. now intros H <-. Qed.

  Lemma slope_plus : slope_is f x a -> slope_is g x b -> slope_is (fun x => f x + g x) x (a + b).
  Proof. apply derivable_pt_lim_plus. Qed.

  Lemma slope_minus : slope_is f x a -> slope_is g x b -> slope_is (fun x => f x - g x) x (a - b).
  Proof. apply derivable_pt_lim_minus. Qed.

  Lemma slope_times :
    slope_is f x a -> slope_is g x b -> slope_is (fun x => f x * g x) x (a * g x + f x * b).
  Proof. apply derivable_pt_lim_mult. Qed.

  Lemma slope_neg : slope_is f x a -> slope_is (fun x => - f x) x (- a).
  Proof. apply derivable_pt_lim_opp. Qed.

  Lemma slope_inside : slope_is f x a -> slope_is g (f x) b -> slope_is (fun x => g (f x)) x (b * a).
  Proof. apply derivable_pt_lim_comp. Qed.
End Slopes.

Section Functions.
  Context {f : real -> real} {x a : real} (inner : slope_is f x a).

  Lemma slope_power (m : nat) : slope_is (fun x => f x ^ m) x (IZR (Z.of_nat m) * f x ^ pred m * a).
  Proof.
    rewrite <- INR_IZR_INZ. apply (slope_inside (g := fun y => y ^ m) inner), derivable_pt_lim_pow.
  Qed.

  Lemma slope_exp : slope_is (fun x => exp (f x)) x (exp (f x) * a).
  Proof. apply (slope_inside inner), derivable_pt_lim_exp. Qed.

  Lemma slope_log : f x > 0 -> slope_is (fun x => log (f x)) x (/ f x * a).
  Proof. intros H. now apply (slope_inside inner), derivable_pt_lim_ln. Qed.

  Lemma slope_sqrt : f x > 0 -> slope_is (fun x => sqrt (f x)) x (1 / 2 * / sqrt (f x) * a).
  Proof.
    intros H. apply (slope_inside inner), (slope_equal (derivable_pt_lim_sqrt _ H)).
    field. now apply Rgt_not_eq, sqrt_lt_R0.
  Qed.

  Lemma slope_inv : f x <> 0 -> slope_is (fun x => / f x) x (- (/ f x * / f x) * a).
  Proof.
    intros H. pose proof (derivable_pt_lim_div _ _ _ _ _ (slope_constant 1 x) inner H) as D.
    replace (fun x => / f x) with (fun x => 1 / f x) by (apply by_extensionality; intro; lra).
    apply (slope_equal D). unfold Rsqr. now field.
  Qed.
End Functions.

Lemma by_mean_value (f slope : real -> real) (known : real -> Prop) a b :
  (forall x, known x -> slope_is f x (slope x) /\ slope x >= 0) ->
  (forall x, a <= x -> x <= b -> known x) -> a <= b -> f a <= f b.
Proof.
  intros rises inside [less | ->]; [| lra].
  destruct (MVT_cor2 f slope a b less) as [c [mean between]].
  - intros c between. apply rises, inside; lra.
  - assert (slope c >= 0) by (apply rises, inside; lra). nra.
Qed.

Lemma by_strict_mean_value (f slope : real -> real) (known : real -> Prop) a b :
  (forall x, known x -> slope_is f x (slope x) /\ (a < x /\ x < b -> slope x > 0)) ->
  (forall x, a <= x -> x <= b -> known x) -> a < b -> f a < f b.
Proof.
  intros rises inside less.
  destruct (MVT_cor2 f slope a b less) as [c [mean between]].
  - intros c between. apply rises, inside; lra.
  - assert (slope c > 0) by (apply rises; [apply inside |]; lra). nra.
Qed.

(** Arithmetic *)

Lemma real_of_power (m k : integer) : (0 <= k)%Z -> IZR (m ^ k) = IZR m ^ Z.to_nat k.
Proof. intros H. rewrite pow_IZR. do 2 f_equal. lia. Qed.

(* Makes each integer real by itself, and not inside a sum or a product. *)
Ltac reals_at_leaves :=
  repeat match goal with
  | |- context [IZR (?a + ?b)] => rewrite (plus_IZR a b)
  | |- context [IZR (?a - ?b)] => rewrite (minus_IZR a b)
  | |- context [IZR (?a * ?b)] => rewrite (mult_IZR a b)
  | |- context [IZR (- ?a)] => rewrite (opp_IZR a)
  | |- context [IZR (?a ^ ?k)] =>
      let count := eval compute in (Z.to_nat k) in
      rewrite (real_of_power a k) by lia; change (Z.to_nat k) with count
  end.

Ltac by_identity := reals_at_leaves; first [ring | field | lra].

Lemma less_real_multiple {l r m a b : real} : l = r + m * (a - b) -> a = b -> l = r.
Proof. intros -> ->. ring. Qed.

Lemma less_integer_multiple {l r m a b : integer} : (l = r + m * (a - b))%Z -> a = b -> l = r.
Proof. intros -> ->. ring. Qed.

Lemma real_gap (a b : integer) : (a < b)%Z -> IZR a + 1 <= IZR b.
Proof. intros H. rewrite <- plus_IZR. apply IZR_le. lia. Qed.

Lemma real_gaps (a b : integer) : a <> b -> IZR a + 1 <= IZR b \/ IZR b + 1 <= IZR a.
Proof. intros H. destruct (Z_lt_le_dec a b); [left | right]; apply real_gap; lia. Qed.

(* Restates each premise about integers as one about reals. *)
Ltac all_real :=
  intros;
  repeat match goal with
  | H : (_ <= _)%Z |- _ => apply IZR_le in H
  | H : (_ < _)%Z |- _ => apply real_gap in H
  | H : ~ (_ <= _)%Z |- _ => apply Z.nle_gt in H
  | H : ~ (_ < _)%Z |- _ => apply Z.nlt_ge in H
  | H : (_ >= _)%Z |- _ => apply Z.ge_le in H
  | H : (_ > _)%Z |- _ => apply Z.gt_lt in H
  | H : ~ (_ >= _)%Z |- _ => apply Znot_ge_lt in H
  | H : ~ (_ > _)%Z |- _ => apply Znot_gt_le in H
  | H : @eq integer _ _ |- _ => apply IZR_eq in H
  | H : ~ @eq integer _ _ |- _ => apply real_gaps in H
  end;
  repeat match goal with H : context [IZR (_ _ _)] |- _ => revert H | H : context [IZR (- _)] |- _ => revert H end;
  reals_at_leaves; intros.

Lemma square_sign (a : real) : 0 <= a * a.
Proof. nra. Qed.

Lemma times_zero (m : real) {a : real} : a = 0 -> m * a = 0.
Proof. intros ->. ring. Qed.

Lemma cancel_lt (b : real) {a c : real} : 0 < a -> 0 < c -> c = a * b -> 0 < b.
Proof. nra. Qed.

Lemma cancel_le (b : real) {a c : real} : 0 < a -> 0 <= c -> c = a * b -> 0 <= b.
Proof. nra. Qed.

Lemma cancel_eq (b : real) {a c : real} : 0 < a -> c = 0 -> c = a * b -> b = 0.
Proof. nra. Qed.

Ltac last_resort := timeout 20 first [solve [intros; nia] | all_real; nra].

(** Logic: a formula that is true in each case of a tree of cases is true. *)

Inductive formula :=
  | Absurd
  | Atom (number : N)
  | And (left right : formula)
  | Or (left right : formula)
  | Implies (left right : formula).

Inductive cases := Evident | Split (number : N) (if_true if_false : cases).

Fixpoint holds (atoms : N -> Prop) (f : formula) : Prop :=
  match f with
  | Absurd => False
  | Atom number => atoms number
  | And p q => holds atoms p /\ holds atoms q
  | Or p q => holds atoms p \/ holds atoms q
  | Implies p q => holds atoms p -> holds atoms q
  end.

Definition opposite := option_map negb.

Definition either (p q : option bool) : option bool :=
  match p, q with
  | Some true, _ | _, Some true => Some true
  | Some false, Some false => Some false
  | _, _ => None
  end.

(* Its truth, if that does not depend on its atoms. *)
Fixpoint value (f : formula) : option bool :=
  match f with
  | Absurd => Some false
  | Atom _ => None
  | And p q => opposite (either (opposite (value p)) (opposite (value q)))
  | Or p q => either (value p) (value q)
  | Implies p q => either (opposite (value p)) (value q)
  end.

Fixpoint putting (number : N) (part f : formula) : formula :=
  match f with
  | Absurd => Absurd
  | Atom other => if N.eqb other number then part else f
  | And p q => And (putting number part p) (putting number part q)
  | Or p q => Or (putting number part p) (putting number part q)
  | Implies p q => Implies (putting number part p) (putting number part q)
  end.

Fixpoint covers (f : formula) (tree : cases) : bool :=
  match tree with
  | Evident => match value f with Some true => true | _ => false end
  | Split number yes no =>
      covers (putting number (Implies Absurd Absurd) f) yes && covers (putting number Absurd f) no
  end.

Lemma value_fits atoms f :
  match value f with Some true => holds atoms f | Some false => ~ holds atoms f | None => True end.
Proof.
  induction f as [| | p IHp q IHq | p IHp q IHq | p IHp q IHq]; cbn; auto;
    destruct (value p) as [[|]|], (value q) as [[|]|]; cbn in *; tauto.
Qed.

Lemma putting_holds atoms number part f :
  (holds atoms part <-> atoms number) -> holds atoms (putting number part f) <-> holds atoms f.
Proof.
  intros same. induction f as [| other | | |]; cbn; try tauto.
  destruct (N.eqb_spec other number) as [-> |]; cbn; tauto.
Qed.

Lemma covers_holds atoms tree : forall f, covers f tree = true -> holds atoms f.
Proof.
  induction tree as [| number yes IHyes no IHno]; cbn; intros f covered.
  - pose proof (value_fits atoms f). now destruct (value f) as [[|]|].
  - apply andb_prop in covered as [first%IHyes second%IHno].
    destruct (classic (atoms number));
      [apply putting_holds in first | apply putting_holds in second]; cbn; tauto.
Qed.

Lemma by_cases (atoms : list Prop) f tree :
  covers f tree = true -> holds (fun number => nth (N.to_nat number) atoms True) f.
Proof. apply covers_holds. Qed.

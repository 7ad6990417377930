"""Decides whether an author's LaTeX is mathematics and nothing else.

TeX can read files and redefine itself, so only listed commands pass. What does not pass is shown
as text by whoever asked.
"""

import re

GREEK = frozenset(
    re.findall(
        r"\w+",
        """alpha beta gamma delta epsilon varepsilon zeta eta theta vartheta iota kappa lambda mu nu
        xi pi varpi rho varrho sigma varsigma tau upsilon phi varphi chi psi omega
        Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega""",
    )
)
_COMMANDS = GREEK.union(
    re.findall(
        r"\w+",
        """hat widehat tilde widetilde bar overline underline vec dot ddot check breve
        mathrm mathit mathbf mathbb mathcal mathsf mathtt mathfrak boldsymbol operatorname mathop
        text textrm textit textbf texttt displaystyle textstyle
        frac dfrac tfrac binom sqrt overbrace underbrace overset underset stackrel
        sum prod int oint bigcup bigcap limits nolimits
        exp log ln lg max min sup inf lim limsup liminf arg det dim gcd Pr bmod pmod
        sin cos tan sinh cosh tanh arcsin arccos arctan
        le leq ge geq leqslant geqslant ne neq ll gg approx sim simeq cong equiv propto asymp
        lesssim gtrsim prec succ preceq succeq perp parallel mid nmid not
        in notin ni subset subseteq supset supseteq cup cap setminus emptyset varnothing
        to gets mapsto implies impliedby iff rightarrow leftarrow leftrightarrow longrightarrow
        Rightarrow Leftarrow Leftrightarrow uparrow downarrow
        forall exists neg lnot land lor wedge vee top bot
        cdot times div pm mp ast star circ bullet oplus otimes odot dagger prime
        dots ldots cdots vdots ddots infty partial nabla ell square triangle colon
        left right middle big Big bigg Bigg bigl bigr Bigl Bigr biggl biggr Biggl Biggr
        langle rangle lfloor rfloor lceil rceil lvert rvert lVert rVert vert Vert lbrace rbrace
        quad qquad""",
    )
)
_ENVIRONMENTS = ("aligned", "gathered", "cases", "matrix", "pmatrix", "bmatrix")
_TOKEN = re.compile(r"\\(?:begin|end)\{\w*\}|\\[A-Za-z]+|\\.?|.", re.DOTALL)
_ESCAPED = frozenset("{}|,;:! %#&_")
_TEXT = re.compile(r"\\text(?:rm|it|bf|tt)?\s*\{[^{}]*(?:[_^{]|\\[A-Za-z])")


def is_plain_maths(latex: str) -> bool:
    # TeX reads ^^5c as a backslash, and a blank line ends a formula.
    if not latex.strip() or "^^" in latex or re.search(r"\n\s*\n", latex) or _TEXT.search(latex):
        return False
    closers: list[str] = []
    for token in _TOKEN.findall(latex):
        if token == "{":
            closers.append("}")
        elif token.startswith(r"\begin{") and token[7:-1] in _ENVIRONMENTS:
            closers.append(token.replace("begin", "end", 1))
        elif token == "}" or token.startswith(r"\end{"):
            if not closers or closers.pop() != token:
                return False
        elif not _is_allowed(token, in_environment=bool(closers) and closers[-1] != "}"):
            return False
    return not closers


def _is_allowed(token: str, in_environment: bool) -> bool:
    if token in ("&", r"\\"):
        return in_environment
    if token.startswith("\\"):
        return token[1:] in _COMMANDS or token[1:] in _ESCAPED
    return token not in '$%#`"' and (token.isprintable() or token == "\n")

"""The sample size at which every hypothesis's loss is estimated to within ε."""

from grader import Problem, Sizes, bounds

from .sample_size import add_class_size_cases, add_edge_cases, loss_range, one_sided

problem = Problem("Uniform convergence")

_ERM = bounds.agnostic(lambda s: s.size, lambda s: s.width)


def _uniform(size: int, eps: float, delta: float, width: float) -> float:
    """ERM's size for an excess of 2ε is the one that makes a sample ε-representative."""
    return _ERM.formula(Sizes(size=size, eps=2 * eps, delta=delta, width=width))


@problem.formula(_uniform, rounded_up=True)
def uniform_convergence_sample_size(
    class_size: int, eps: float, delta: float, loss_range: float
) -> int:
    """The lecture's size for a sample to be eps-representative with probability 1 - delta.

    class_size is |H|: a Python int from 1 to 3**1000. Every loss lies in [A, A + loss_range] for
    some A. 0.005 ≤ eps ≤ 0.49, 1e-12 ≤ delta ≤ 0.49 and 0.1 ≤ loss_range ≤ 10. Round up.
    """


add_class_size_cases(uniform_convergence_sample_size, [(1.0,), (1.0,), (0.5,), (2.0,), (3.5,)])
add_edge_cases(
    uniform_convergence_sample_size, 2, lambda eps, width: 2 * eps * eps / (width * width)
)
uniform_convergence_sample_size.hint(loss_range)
uniform_convergence_sample_size.hint(one_sided)

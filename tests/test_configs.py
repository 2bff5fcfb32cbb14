from collections import Counter

import pytest

from scgrid.grid.request import build_config
from tests.stand_ins import CONFIGS, stand_in
from tests.support import plan_of

# The stand-ins are small, so some sizes of down-sampling coincide.
CASES = {
    "batchbench_atlases": {"tabula_muris": 2, "mouse_cell_atlas": 2, "cell_types": 3},
    "batchbench_downstream": {"clusterings": 1, "markers": 1, "entropy_against_k": 1},
    "batchbench_pancreas": {"variable_genes": 1, "all_genes": 1, "thousand_cells_a_batch": 1, "half_of_six_types": 1},
    "batchbench_scaling": {"cells": 1, "batches": 6},
    "classifiers_across": {"cellbench": 2, "pancreas": 4, "brain_3": 9, "brain_34": 9},
    "classifiers_cells": {"cells": 1},
    "classifiers_genes": {"genes": 1},
    "classifiers_markers": {"authors_markers": 2, "authors_markers_coarse": 2, "training_markers": 2},
    "classifiers_preprocessing": {"preprocessed": 3},
    "classifiers_protocols": {"protocols": 42, "samples": 6},
    "classifiers_rejection": {"wrong_tissue_human": 2, "wrong_tissue_mouse": 2, "unseen_t_cells": 1, "unseen_each": 2},
    "classifiers_within": {"within": 10, "levels": 3},
    "scaling_simulated": {"cells": 2, "genes": 1, "populations": 3, "batches": 2},
}


@pytest.mark.slow
@pytest.mark.parametrize("name", CONFIGS)
def test_a_config_plans_its_cases(name, tmp_path, store):
    plan, _ = plan_of(store, stand_in(name, tmp_path))
    assert Counter(case.experiment for case in plan.cases) == CASES[name]
    assert len({case.key for case in plan.cases}) == len(plan.cases)
    assert {entry.case_key for entry in plan.entries} == {case.key for case in plan.cases}
    assert not plan.skips
    whole = build_config(tmp_path / f"configs/{name}.yaml", {})
    assert all(whole.variants.values())

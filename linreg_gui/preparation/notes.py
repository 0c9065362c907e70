"""Notes on what the preparation steps mean for a fit."""

from linreg_gui.core.formatting import count
from linreg_gui.core.notes import Remark
from linreg_gui.design.matrix import Design
from linreg_gui.preparation.missing import FillMedian, missing_cells
from linreg_gui.preparation.table import learnt_by, recipes_for


def filled_target(design: Design) -> Remark | None:
    """Warn of filled values in the target, which may have been chosen after the step."""
    table, formula = design.table, design.formula
    if not (fills := [each for each in learnt_by(table) if isinstance(each.step, FillMedian)]):
        return None
    needed = recipes_for(table, formula.source_columns(table, formula.target_columns))
    for recipe in (recipe for learnt in fills for recipe in learnt.recipes if recipe in needed):
        if cells := int(missing_cells(recipe.sources[0]).sum()):
            return Remark(
                f"The target depends on “{recipe.name}”, which has {count(cells, 'value')} filled "
                "with the median. That biases the fit. Change the step to leave those rows out."
            )
    return None

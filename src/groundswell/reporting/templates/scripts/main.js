import { setUpFolds } from "./folds.js";
import { setUpTable } from "./table.js";

setUpFolds();
for (const holder of document.querySelectorAll("details.table")) setUpTable(holder);

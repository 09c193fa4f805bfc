// Tells the forecaster if this browser holds work that the server never got.
import { forgetUnsent, unsentDraft } from "./unsent.js";

const notice = document.getElementById("unsent");
const { url, stamp } = notice.dataset;
forgetUnsent(url, stamp);
notice.hidden = !unsentDraft(url);

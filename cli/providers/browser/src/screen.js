// Runs in a world of its own, where the page's scripts can neither see nor replace anything.
// Without an event it describes the frame. With one it applies it, and says whether it could.
/**
 * @param {{ characters: number, lines: number, controls: number }} limits
 * @param {string} fresh
 * @param {{ document: string, number: number }} target
 * @param {string & { choose?: number, character?: string }} event
 */
function relay(limits, fresh, target, event) {
  /**
   * Any element, with what this script asks of each kind.
   * @typedef {HTMLInputElement & Pick<HTMLSelectElement, "options" | "selectedIndex">
   *   & Partial<Pick<HTMLSlotElement, "assignedNodes">>} Control
   * @typedef {{ id: string, elements: Control[], secret: WeakSet<Control> }} State
   */
  // A plain name would give way to an element with that id.
  const key = Symbol.for("relay");
  /** @type {State} */
  const state = Reflect.get(globalThis, key) ?? { id: fresh, elements: [], secret: new WeakSet() };
  Reflect.set(globalThis, key, state);
  const CONTROLS =
    "a[href], button, input, select, textarea, summary, " +
    "[role=button], [role=link], [role=checkbox], [role=radio], [role=option], [role=menuitem]";
  /** @type {(text?: string | null) => string} */
  const cut = (text) => (text ?? "").trim().slice(0, limits.characters).toWellFormed();

  /** @type {(element: Element) => boolean} */
  const isShown = (element) => {
    const box = element.getBoundingClientRect();
    return (
      element.checkVisibility({ opacityProperty: true, visibilityProperty: true }) &&
      box.width > 1 &&
      box.height > 1 &&
      box.right + scrollX > 0 &&
      box.bottom + scrollY > 0
    );
  };
  /** @type {(element: Control) => boolean} */
  const isToggle = (element) => element.matches("input:is([type=checkbox], [type=radio])");
  /** @type {(element: Control) => boolean} */
  const isButton = (element) =>
    element.matches("input:is([type=submit], [type=button], [type=reset], [type=image])");
  // A styled checkbox is often hidden behind its label.
  /** @type {(element: Control) => boolean} */
  const isUsable = (element) =>
    !element.matches(":disabled, [type=file]") &&
    !element.closest("[inert], [aria-hidden=true]") &&
    [element, ...(isToggle(element) ? (element.labels ?? []) : [])].some(isShown);

  /** @type {(element: Control) => string} */
  const kindOf = (element) => {
    if (isToggle(element)) return element.checked ? "checked" : "unchecked";
    if (element.matches("select")) return "list";
    if (element.matches("input, textarea") && !isButton(element)) {
      // It stays a password when the page offers to show it.
      if (
        element.matches("[type=password], [autocomplete*=password]") ||
        getComputedStyle(element).getPropertyValue("-webkit-text-security") !== "none"
      )
        state.secret.add(element);
      return state.secret.has(element) ? "password" : "text";
    }
    if (element.ariaChecked) return element.ariaChecked === "true" ? "checked" : "unchecked";
    return element.matches("a:not([role=button]), [role=link]") ? "link" : "button";
  };

  /** @type {(element: Control) => string} */
  const labelOf = (element) =>
    [
      element.ariaLabel,
      element.ariaLabelledByElements
        ?.map((label) => /** @type {HTMLElement} */ (label).innerText)
        .join(" "),
      element.labels?.[0]?.innerText,
      isButton(element)
        ? element.value
        : element.matches("select, textarea")
          ? ""
          : element.innerText,
      ...["placeholder", "title", "alt", "name"].map((name) => element.getAttribute(name)),
      element.querySelector("img")?.alt,
    ]
      .map(cut)
      .find(Boolean) ?? "";

  const describe = () => {
    const lines = [""];
    /** @type {object[]} */
    const controls = [];
    /** @type {(found: Node, isSilent: boolean) => void} */
    const visit = (found, isSilent) => {
      if (found.nodeType === Node.TEXT_NODE && !isSilent)
        lines[lines.length - 1] += found.nodeValue;
      if (found.nodeType !== Node.ELEMENT_NODE) return;
      const node = /** @type {Control} */ (found);
      const style = getComputedStyle(node),
        isControl = node.matches(CONTROLS);
      if (isControl && isUsable(node) && controls.length < limits.controls) {
        if (!state.elements.includes(node)) state.elements.push(node);
        const options = [...(node.options ?? [])].slice(0, limits.lines);
        controls.push({
          number: state.elements.indexOf(node),
          kind: kindOf(node),
          label: labelOf(node),
          options: options.map((option) => cut(option.label)),
        });
      }
      if (style.display === "none" || style.opacity === "0") return;
      if (node.matches("select, textarea, iframe, noscript")) return;
      const isBlock = !style.display.startsWith("inline") || node.matches("br");
      const isUnseen = style.display !== "contents" && !isShown(node);
      // A control's words are shown once, beside its number.
      const isLabel = node.closest("button, [role=button]") || node.closest("label")?.control;
      if (isBlock) lines.push("");
      const assigned = node.assignedNodes?.();
      for (const child of assigned?.length ? assigned : (node.shadowRoot ?? node).childNodes) {
        visit(child, isUnseen || Boolean(isLabel));
      }
      if (isBlock) lines.push("");
    };
    if (document.body && innerWidth > 1 && innerHeight > 1) visit(document.body, true);
    const shown = lines.map((line) => cut(line.replace(/\s+/g, " "))).filter(Boolean);
    const frame = { origin: location.origin, lines: shown.slice(0, limits.lines), controls };
    return { document: state.id, frame };
  };

  const apply = () => {
    const element = state.id === target.document ? state.elements[target.number] : undefined;
    if (!element?.isConnected || !isUsable(element)) return false;
    const kind = kindOf(element),
      isField = kind === "text" || kind === "password";
    if (event.choose !== undefined) {
      if (kind !== "list" || element.options[event.choose]?.disabled !== false) return false;
      element.selectedIndex = event.choose;
      for (const name of ["input", "change"])
        element.dispatchEvent(new Event(name, { bubbles: true }));
      return true;
    }
    if (!isField) {
      // Later, since a click that opens a dialog or leaves the page would never return.
      if (event === "activate") setTimeout(() => element.click());
      return event === "activate";
    }
    // The key goes in within this very call, so no other field can take the focus and get it.
    element.focus();
    if (/** @type {Document} */ (element.getRootNode()).activeElement !== element) return false;
    if (event === "activate") element.select();
    if (event === "activate" || event === "backspace") document.execCommand("delete");
    if (event.character) document.execCommand("insertText", false, event.character);
    return true;
  };

  return event ? apply() : describe();
}

// Sends forms without leaving the page, so that an error loses nothing that was typed.
// The only markup that this inserts is rendered, and escaped, by the server's templates.
"use strict";
(() => {
  const $ = (selector, within = document) => within.querySelector(selector);
  const all = (selector, within = document) => [...within.querySelectorAll(selector)];
  const LARGEST_UPLOAD = 1e9;

  async function ask(address, options) {
    try {
      return await (await fetch(address, options)).json();
    } catch {
      return { error: document.body.dataset.offline };
    }
  }

  function element(className, text) {
    return Object.assign(document.createElement("p"), { className, textContent: text });
  }

  function complain(form, text) {
    const error = element("error", text);
    error.setAttribute("role", "alert");
    form.append(error);
    error.scrollIntoView({ block: "nearest" });
  }

  function go(place, form) {
    const target = new URL(place, location.href);
    if (target.pathname !== location.pathname || target.search !== location.search) return location.assign(target);
    return refresh(form);
  }

  // What a control or a <details> is known by in the next rendering of the page.
  function placeOf(node) {
    const form = node.form ?? $(":scope > form", node);
    const hidden = form ? all("[type=hidden]", form).map((input) => input.value) : [];
    const item = node.closest("article")?.getAttribute("aria-labelledby") ?? node.closest("section")?.id;
    const name = node.type === "radio" ? node.name + node.value : (node.name ?? $("summary", node).textContent);
    return JSON.stringify([item, form?.getAttribute("action"), hidden, name]);
  }

  const CONTROLS = "main :is(input:not([type=hidden], [type=file]), textarea, select, details)";
  const stateOf = (node) => (node.matches("details") ? "open" : node.matches("[type=checkbox], [type=radio]") ? "checked" : "value");

  function isTouched(node) {
    if (node.matches("select")) return node.selectedIndex !== Math.max(0, [...node.options].findIndex((option) => option.defaultSelected));
    return node.matches("details") ? node.open : node.value !== node.defaultValue && stateOf(node) === "value" || node.checked !== node.defaultChecked;
  }

  // Shows the page as it now is. The reader keeps their place, and all that they typed outside `sent`.
  async function refresh(sent) {
    const response = await fetch(location.href).catch(() => null);
    if (!response) return location.reload();
    const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
    const unsent = all(CONTROLS).filter((node) => !sent?.contains(node) && node !== sent?.parentNode && isTouched(node));
    const kept = new Map(unsent.map((node) => [placeOf(node), node[stateOf(node)]]));
    const focused = document.activeElement.matches(CONTROLS) && placeOf(document.activeElement);
    const top = scrollY;
    if (!sent && $(".notices") && !$(".notices", fresh)) $("main", fresh).before($(".notices"));
    if (response.redirected) history.replaceState(null, "", response.url);
    document.documentElement.lang = fresh.documentElement.lang;
    document.title = fresh.title;
    $("noscript", fresh)?.remove();
    document.body.replaceWith(fresh.body);
    if (sent) $(".notices")?.classList.add("floating");
    for (const node of all(CONTROLS)) if (kept.has(placeOf(node))) node[stateOf(node)] = kept.get(placeOf(node));
    scrollTo(0, top);
    // The keyboard goes on from where the reader is, and not from the top of the page.
    const near = all(CONTROLS).find((node) => placeOf(node) === focused) ?? all("main :is(button, summary)").find((node) => node.getBoundingClientRect().top > 0);
    near?.focus({ preventScroll: true });
    begin(sent ? 1500 : 0);
  }

  // Has the server look for new rules and proposals, and shows what it finds.
  let upkeep;
  async function keepUp(body) {
    const found = await ask("upkeep", { method: "POST" });
    if (body !== document.body || found.error) return;
    const isStale = String(found.changes) !== body.dataset.changes && $("main.follows");
    if (found.busy || (isStale && $("dialog[open], form[aria-busy]"))) upkeep = setTimeout(keepUp, 500, body);
    else if (isStale) refresh();
    else {
      $(".badge").textContent = found.waiting > 99 ? "99+" : found.waiting || "";
      body.dataset.settled = "";
    }
  }

  function begin(pause) {
    clearTimeout(upkeep);
    if ($("[data-job]")) watch($("[data-job]"));
    else if ("changes" in document.body.dataset) upkeep = setTimeout(keepUp, pause, document.body);
    toLatest();
  }

  function show(form, html) {
    const into = $(form.dataset.into);
    into.innerHTML = html;
    const sheet = into.closest("dialog");
    if (sheet) {
      if (!sheet.open) sheet.showModal();
      $(".close", sheet).focus();
    }
  }

  // Runs `work`, which gives the server's answer, with the form marked as busy.
  async function submit(form, work) {
    // A form that only looks something up can be sent again at once, and its latest answer is shown.
    if (form.ariaBusy && !form.dataset.into) return;
    const turn = (form.turns = (form.turns ?? 0) + 1);
    $(".error", form)?.remove();
    form.ariaBusy = "true";
    const answer = await work();
    if (turn !== form.turns) return;
    if (answer.go) return go(answer.go, form);
    form.ariaBusy = null;
    if (answer.error) complain(form, answer.error);
    else if (answer.download) Object.assign(document.createElement("a"), { href: answer.download, download: "" }).click();
    else if (form.dataset.into) show(form, answer.html);
  }

  const post = (form, body) => ask(form.getAttribute("action"), { method: "POST", body });

  async function converse(form, body) {
    const box = $("textarea", form);
    const said = box.value;
    const waiting = Object.assign(document.createElement("div"), { className: "turn", ariaHidden: "true" });
    waiting.append(element("said", said), element("thinking", "· · ·"));
    $("#log").append(waiting);
    box.value = "";
    toLatest();
    const answer = await post(form, body);
    waiting.remove();
    if (answer.error) box.value ||= said;
    else $("#log").insertAdjacentHTML("beforeend", answer.html);
    toLatest();
    box.focus();
    return answer;
  }

  function toLatest() {
    const pane = $(".chat .scroll");
    if (pane) pane.scrollTop = pane.scrollHeight;
  }

  async function upload(form, body, files) {
    for (const file of files) {
      if (file.size > LARGEST_UPLOAD) return { error: document.body.dataset.tooLarge.replace("{name}", () => file.name) };
      const query = new URLSearchParams({ name: file.name, first: body.has("upload") ? "" : "1" });
      const answer = await ask(`upload?${query}`, { method: "POST", body: file });
      if (answer.error) return answer;
      body.append("upload", answer.upload);
    }
    return post(form, body);
  }

  async function watch(panel) {
    const progress = await ask(`progress?id=${panel.dataset.job}`);
    if (!panel.isConnected) return;
    if (progress.error) return complain(panel, progress.error);
    if (!progress.running) return location.reload();
    if ($("#step").textContent !== progress.label) $("#step").textContent = progress.label;
    if (progress.fraction === null) $("progress").removeAttribute("value");
    else $("progress").value = progress.fraction;
    setTimeout(watch, 250, panel);
  }

  document.addEventListener("submit", (event) => {
    event.preventDefault();
    const form = event.target;
    const body = new URLSearchParams(new FormData(form, event.submitter));
    const files = $("[type=file]", form)?.files ?? [];
    submit(form, () => ("chat" in form.dataset ? converse(form, body) : upload(form, body, files)));
  });

  async function openWhole(button) {
    const found = await ask("message", { method: "POST", body: new URLSearchParams({ id: button.dataset.whole }) });
    if (found.error) return complain(button.parentNode, found.error);
    button.parentNode.classList.add("whole");
    button.parentNode.textContent = found.text;
  }

  document.addEventListener("click", ({ target }) => {
    if (target.dataset.url) {
      $("[name=url]").value = target.dataset.url;
      $("[name=name]").focus();
    } else if (target.dataset.whole) openWhole(target);
    else if ("dismiss" in target.dataset) $(".notices").remove();
  });

  document.addEventListener("keydown", (event) => {
    // Enter also picks a word in a Chinese input method; Safari reports that only as key code 229.
    const sends = event.key === "Enter" && !event.shiftKey && !event.isComposing && event.keyCode !== 229;
    if (sends && event.target.matches("[data-chat] textarea")) {
      event.preventDefault();
      event.target.form.requestSubmit();
    }
  });

  function take(files) {
    const zone = $("[data-upload]");
    if (files.length) submit(zone, () => upload(zone, new URLSearchParams(new FormData(zone)), files));
  }

  document.addEventListener("change", ({ target }) => {
    if (target.name === "kind") {
      // Only a real person's Relic needs consent.
      $(".consent").hidden = $(".consent").disabled = target.value !== "human";
    } else if (target.matches("[data-upload] [type=file]")) {
      take([...target.files]);
      target.value = "";
    }
  });

  for (const kind of ["dragover", "dragleave", "drop"]) {
    document.addEventListener(kind, (event) => {
      if (!$("[data-upload]")) return;
      event.preventDefault();
      $("[data-upload]").classList.toggle("over", kind === "dragover");
      if (kind === "drop") take([...event.dataTransfer.files]);
    });
  }

  // A page that comes back from the browser's cache may be out of date, or its form still busy.
  addEventListener("pageshow", (event) => event.persisted && location.reload());

  addEventListener("DOMContentLoaded", () => {
    if (document.activeElement === document.body && !$("[autofocus]")) $(".notices")?.focus({ preventScroll: true });
    begin(0);
  });
})();

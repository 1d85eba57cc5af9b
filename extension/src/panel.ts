import type { JupyterFrontEnd } from "@jupyterlab/application";
import { Notification } from "@jupyterlab/apputils";
import { VirtualDOM } from "@lumino/virtualdom";
import { Widget } from "@lumino/widgets";
import type { PanelCommand, PanelState, Place } from "../../kernel/panel-messages.js";
import { type Host, hostsSharing, isHost } from "./hosts.js";
import { PanelModel } from "./model.js";
import { findCell, reveal } from "./reveal.js";
import { steady } from "./steady.js";
import { panelView } from "./view.js";

/** Rows keep their places for this long after a press, and then until the pointer has left the panel. */
const STEADY_MS = 1500;

/** Shows the kernel of the last notebook or console in use. While it is hidden it has no comm, and costs nothing. */
export class KindlingPanel extends Widget {
  readonly #model = new PanelModel(() => this.update());
  #host: Host | null = null;
  /** What was shown when a button was last pressed. */
  #pressed: PanelState | null = null;
  #steadyTimer: number | undefined;
  #isPointerDown = false;

  constructor(private readonly shell: JupyterFrontEnd.IShell) {
    super();
    this.id = "kindling-panel";
    this.addClass("kd-panel");
    shell.currentChanged?.connect(this.#follow, this);
    // A click is lost if its button moves or is replaced before the pointer comes up.
    this.node.addEventListener("pointerdown", ({ button }) => this.#hold(button === 0));
    for (const type of ["pointerup", "pointercancel"]) window.addEventListener(type, () => this.#hold(false));
    // The kernel cannot tell that a page has gone.
    window.addEventListener("pagehide", () => this.#model.follow(null));
    window.addEventListener("pageshow", () => this.#follow());
  }

  protected override onAfterShow(): void {
    this.#follow();
  }

  protected override onAfterHide(): void {
    this.#follow();
  }

  protected override onAfterAttach(): void {
    this.#follow();
  }

  protected override onUpdateRequest(): void {
    if (this.#isPointerDown) return;
    const shown = this.#shown();
    const content = panelView(shown, this.#host?.title.label ?? "", {
      send: (command) => this.#press(command, shown),
      reveal: (place) => this.#reveal(place),
    });
    VirtualDOM.render(content, this.node);
  }

  #hold(isPointerDown: boolean): void {
    if (this.#isPointerDown) this.update();
    this.#isPointerDown = isPointerDown;
  }

  #shown(): PanelModel["state"] {
    const { state } = this.#model;
    if (typeof state === "string") this.#pressed = null;
    return typeof state !== "string" && this.#pressed ? steady(state, this.#pressed) : state;
  }

  #follow(): void {
    const current = this.shell.currentWidget;
    const last = this.#host?.isDisposed ? null : this.#host;
    this.#host?.sessionContext.kernelChanged.disconnect(this.#follow, this);
    this.#host = isHost(current) ? current : last;
    this.#host?.sessionContext.kernelChanged.connect(this.#follow, this);
    this.#host?.disposed.connect(this.#follow, this);
    if (this.#host !== last) this.#pressed = null;
    this.#model.follow((this.isVisible && this.#host?.sessionContext.session?.kernel) || null);
    this.update();
  }

  #press(command: PanelCommand, shown: PanelModel["state"]): void {
    if (typeof shown === "string") return;
    this.#pressed = shown;
    this.#model.send(command);
    window.clearInterval(this.#steadyTimer);
    this.#steadyTimer = window.setInterval(() => {
      if (this.node.matches(":hover")) return;
      window.clearInterval(this.#steadyTimer);
      this.#pressed = null;
      this.update();
    }, STEADY_MS);
  }

  #reveal(place: Place): void {
    const found = this.#host && findCell(hostsSharing(this.#host, this.shell), place);
    if (found) {
      this.shell.activateById(found.host.id);
      void reveal(found, place.line);
    } else {
      Notification.info(`The code of ${place.text} is in no open notebook.`, { autoClose: 4000 });
    }
  }
}

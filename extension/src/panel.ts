import { Notification } from "@jupyterlab/apputils";
import type { INotebookTracker, NotebookPanel } from "@jupyterlab/notebook";
import { VirtualDOM } from "@lumino/virtualdom";
import { Widget } from "@lumino/widgets";
import type { Place } from "../../kernel/panel-messages.js";
import { PanelModel } from "./model.js";
import { reveal } from "./reveal.js";
import { panelView } from "./view.js";

/** Shows the active notebook's kernel. While it is hidden it has no comm, and costs the kernel nothing. */
export class KindlingPanel extends Widget {
  readonly #model = new PanelModel(() => this.update());
  #notebook: NotebookPanel | null = null;

  constructor(
    private readonly notebooks: INotebookTracker,
    private readonly bringToFront: (notebook: NotebookPanel) => void,
  ) {
    super();
    this.id = "kindling-panel";
    this.addClass("kd-panel");
    notebooks.currentChanged.connect(this.#follow, this);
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
    const content = panelView(this.#model.state, this.#notebook?.title.label ?? "", {
      send: (command) => this.#model.send(command),
      reveal: (place) => void this.#reveal(place),
    });
    VirtualDOM.render(content, this.node);
  }

  #follow(): void {
    this.#notebook?.sessionContext.kernelChanged.disconnect(this.#follow, this);
    this.#notebook = this.isVisible ? this.notebooks.currentWidget : null;
    this.#notebook?.sessionContext.kernelChanged.connect(this.#follow, this);
    this.#model.follow(this.#notebook?.sessionContext.session?.kernel ?? null);
    this.update();
  }

  async #reveal(place: Place): Promise<void> {
    if (!this.#notebook) return;
    this.bringToFront(this.#notebook);
    if (!(await reveal(this.#notebook, place))) {
      Notification.info(`The code of ${place.text} is not in this notebook.`, { autoClose: 4000 });
    }
  }
}

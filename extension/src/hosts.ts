// Notebooks and consoles alike. JupyterLab's console package is not imported, since not every front end has it.

import type { JupyterFrontEnd } from "@jupyterlab/application";
import type { ISessionContext } from "@jupyterlab/apputils";
import type { Notebook } from "@jupyterlab/notebook";
import type { Widget } from "@lumino/widgets";

export type Cell = Notebook["widgets"][number];

/** A widget that runs cells on a kernel. */
export interface Host extends Widget {
  readonly sessionContext: ISessionContext;
  readonly content?: Notebook;
  readonly console?: { readonly cells: Iterable<Cell> };
}

export function isHost(widget: Widget | null): widget is Host {
  const { sessionContext, content, console } = (widget ?? {}) as Partial<Host>;
  return sessionContext !== undefined && (console?.cells ?? content?.widgets) !== undefined;
}

export function cellsOf(host: Host): Cell[] {
  return [...(host.console?.cells ?? host.content?.widgets ?? [])];
}

/** `host`, and then the others that use its kernel. */
export function hostsSharing(host: Host, shell: JupyterFrontEnd.IShell): Host[] {
  const kernelOf = ({ sessionContext }: Host): string | undefined => sessionContext.session?.kernel?.id;
  const sharing = [...shell.widgets("main")].filter(isHost).filter((other) => kernelOf(other) === kernelOf(host));
  return [...new Set([host, ...sharing])];
}

import type { Project, ProjectEdit } from '../../index.js';

/** A project as the user has made it, with all that is missing from the disk just now. */
interface Step {
  label: string;
  project: Project;
}

/** The steps that can be undone and redone. */
export class History {
  readonly #steps: Step[];
  #position = 0;

  constructor(project: Project) {
    this.#steps = [{ label: '', project }];
  }

  get project(): Project {
    return this.#steps[this.#position].project;
  }

  /** The label of the step that undo would take back. */
  get undo(): string | undefined {
    return this.#position > 0 ? this.#steps[this.#position].label : undefined;
  }

  get redo(): string | undefined {
    return this.#steps[this.#position + 1]?.label;
  }

  /** The project that is so many steps ahead, or behind. */
  peek(steps: number): Project | undefined {
    return this.#steps[this.#position + steps]?.project;
  }

  travel(steps: number): void {
    this.#position += steps;
  }

  /** Changes every step alike, so that the change is not one to undo. */
  amend(change: (project: Project) => Project): void {
    for (const step of this.#steps) step.project = change(step.project);
  }

  push(label: string, project: Project): void {
    this.#steps.splice(++this.#position, Infinity, { label, project });
  }
}

const pathsOf = (edit: ProjectEdit): string[] =>
  'delete' in edit
    ? [edit.delete]
    : 'folder' in edit
      ? [edit.folder]
      : 'move' in edit
        ? [edit.move, edit.to]
        : [edit.to];

/** The paths at and below which two projects can have other files, or `undefined` if they can anywhere. */
export function pathsBetween(one: Project, other: Project): string[] | undefined {
  // An importer can put its files anywhere.
  if (one.imports?.length || other.imports?.length) return undefined;
  const wholesale = ({ inputs, exclude }: Project): string => JSON.stringify([inputs, exclude]);
  if (wholesale(one) !== wholesale(other)) return undefined;
  const [shorter, longer] = [one.edits ?? [], other.edits ?? []].sort((a, b) => a.length - b.length);
  if (JSON.stringify(shorter) !== JSON.stringify(longer.slice(0, shorter.length))) return undefined;
  return longer.slice(shorter.length).flatMap(pathsOf);
}

/** Why a check may demand what it does. */
export type Ground = Citation | Practice;

export interface Citation {
  /** A MUST or a SHOULD of a specification, or a pass criterion of a guide. */
  kind: 'must' | 'should' | 'guide';
  document: string;
  section: string;
  /** A sentence on where the check and the cited text differ in reach. */
  note?: string;
}

export interface Practice {
  kind: 'practice';
  /** A client that is known to break. Without one, the harm is the same behind any client. */
  client?: string;
  /** A sentence on what goes wrong when the rule is broken. */
  harm: string;
}

/** Gives a function that cites the sections of one document. */
export function citing(kind: Citation['kind'], document: string): (section: string, note?: string) => Citation {
  return (section, note) => ({ kind, document, section, note });
}

export function practice(harm: string): Practice {
  return { kind: 'practice', harm };
}

export function breaks(client: string, harm: string): Practice {
  return { kind: 'practice', client, harm };
}

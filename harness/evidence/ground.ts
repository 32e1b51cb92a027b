/** Why a check may demand what it does. */
export type Ground = Citation | Practice;

interface Citation {
  /** A MUST or a SHOULD of a specification, or a pass criterion of a guide. */
  kind: 'must' | 'should' | 'guide';
  document: string;
  section: string;
  /** A sentence on where the check and the cited text differ in reach. */
  note?: string;
}

interface Practice {
  kind: 'practice';
  /** A client that is known to break. Without one, the harm is the same behind any client. */
  client?: string;
  /** A sentence on what goes wrong when the rule is broken. */
  harm: string;
}

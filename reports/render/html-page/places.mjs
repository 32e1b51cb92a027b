// Links to places in the page.

import { addressOf } from '../../page-address.mjs';
import { el, withAttributes } from './dom.mjs';

/** @import { Place } from '../../page-address.mjs' */
/** @import { Child } from './dom.mjs' */

/**
 * @param {Place} place
 * @param {Child[]} label
 */
export function linkTo(place, ...label) {
  return withAttributes({ href: addressOf(place) }, el('a', label));
}

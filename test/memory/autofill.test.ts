import { describe, expect, it } from 'vitest';
import { type Blank, suggestFacts } from '../../src/engines/memory/autofill.js';
import type { Runtime } from '../../src/engines/runtime.js';

const FACTS = [
  'email',
  'first_name',
  'last_name',
  'name',
  'phone',
  'company',
  'city',
  'billing_zip',
  'shoe_size',
  'emergency_contact_phone',
];

/** The key of the fact that each field would get at the default confidence. */
async function fill(fields: Partial<Blank>[], keys = FACTS) {
  const blanks = fields.map((field, index) => ({
    id: `${index}`,
    label: '',
    name: '',
    autocomplete: '',
    section: '',
    isSecret: false,
    ...field,
  }));
  const notes = { id: '', playbook: {}, errors: [], usedAt: 0 };
  const facts = keys.map((key) => ({ key, value: key }));
  const suggestions = await suggestFacts({ blanks, notes }, facts, { settings: {} } as Runtime, undefined as never);
  return suggestions.map((suggestion) =>
    suggestion && suggestion.confidence >= 0.55 ? suggestion.fact.key : undefined,
  );
}

describe('choosing a fact for a field', () => {
  it.each<[Partial<Blank>, string]>([
    [{ label: 'Your e-mail address *' }, 'email'],
    [{ label: 'Confirm email' }, 'email'],
    [{ label: 'Surname' }, 'last_name'],
    [{ label: 'Nachname' }, 'last_name'],
    [{ name: 'firstName' }, 'first_name'],
    [{ label: 'Company name' }, 'company'],
    [{ label: 'Employer', section: 'Company details' }, 'company'],
    [{ label: 'Town / City', section: 'Shipping address' }, 'city'],
    [{ label: 'How do we reach you?', autocomplete: 'tel' }, 'phone'],
    [{ label: 'Postcode', autocomplete: 'billing postal-code' }, 'billing_zip'],
    [{ label: 'Shoe size' }, 'shoe_size'],
    [{ label: 'Phone', section: 'Emergency contact' }, 'emergency_contact_phone'],
  ])('is sure of %j', async (field, key) => expect(await fill([field])).toEqual([key]));

  it.each<Partial<Blank>>([
    { label: "Friend's email" },
    { label: "Manager's email", autocomplete: 'email' },
    { label: 'Name', section: 'Emergency contact' },
    { label: 'Pet name' },
    { label: 'Username' },
    { label: 'Company phone' },
    { label: 'Company size' },
    { label: 'City of birth' },
    { label: 'Postcode', section: 'Shipping address' },
    { label: 'Name on card' },
    { label: 'Email', isSecret: true },
    { label: 'Subject', name: 'name' },
  ])('leaves %j empty', async (field) => expect(await fill([field])).toEqual([undefined]));

  it('leaves a field empty when two facts fit, or the form asks the same twice', async () => {
    expect(await fill([{ label: 'Email' }], ['work_email', 'school_email'])).toEqual([undefined]);
    expect(await fill([{ label: 'Telephone' }], ['phone', 'mobile'])).toEqual([undefined]);
    expect(await fill([{ label: 'First name' }, { label: 'First name' }])).toEqual([undefined, undefined]);
    expect(await fill([{ label: 'Name' }, { label: 'Surname' }])).toEqual([undefined, 'last_name']);
  });
});

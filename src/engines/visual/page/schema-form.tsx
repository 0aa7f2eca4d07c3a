import type { ComponentChildren, VNode } from 'preact';
import { useId, useState } from 'preact/hooks';
import { toText } from '../../../core/json.js';
import type { JsonSchema } from '../../../core/tool.js';
import { controlOf, type Drafts, draftOf, hintOf, jsonOf, typesOf, valuesJson } from './fields.js';

interface FieldProps {
  name: string;
  field: JsonSchema;
  isRequired: boolean;
  /** Whether a developer fills it in, who wants to see its name and type. */
  isTechnical: boolean;
  draft: string;
  onDraft(text: string): void;
}

const INPUT_TYPES: Record<string, string> = { email: 'email', date: 'date', password: 'password' };
const MAX_RADIOS = 7;

function Options({ name, field, isRequired, draft, onDraft }: FieldProps): VNode {
  const isMany = !field.enum;
  const chosen: string[] = isMany ? JSON.parse(draft || '[]').map((value: unknown) => JSON.stringify(value)) : [draft];
  const choose = (json: string): void => {
    const next = chosen.includes(json) ? chosen.filter((one) => one !== json) : [...chosen, json];
    onDraft(isMany ? (next.length > 0 ? `[${next}]` : '') : json);
  };
  return (
    <div class="options">
      {(field.enum ?? field.items?.enum ?? []).map((value) => {
        const json = JSON.stringify(value);
        const attributes = {
          name,
          required: isRequired && (!isMany || !draft),
          checked: chosen.includes(json),
          onChange: () => choose(json),
        };
        return (
          <label key={json}>
            <input type={(isMany ? 'checkbox' : 'radio') as 'radio'} {...attributes} />
            {toText(value)}
          </label>
        );
      })}
    </div>
  );
}

function Input({ name, field, isRequired, draft, onDraft, id }: FieldProps & { id: string }): VNode {
  const control = controlOf(name, field);
  const onInput = ({ currentTarget: input }: { currentTarget: HTMLInputElement | HTMLTextAreaElement }): void => {
    const isReadable = !input.value || jsonOf(name, field, input.value) !== undefined;
    input.setCustomValidity(
      isReadable ? '' : control === 'number' ? 'Enter a number, such as 12.5.' : 'Enter valid JSON.',
    );
    onDraft(input.value);
  };
  const common = {
    id,
    name,
    required: isRequired && field.default === undefined,
    'aria-describedby': field.description && `${id}-about`,
  };
  if (control === 'switch' && (isRequired || field.default !== undefined)) {
    const isOn = draft ? draft === 'true' : field.default === true;
    return (
      <input type="checkbox" {...common} required={false} checked={isOn} onChange={() => onDraft(String(!isOn))} />
    );
  }
  if (control === 'switch' || control === 'choice') {
    const choices = field.enum ?? [true, false];
    const choose = (index: number): void => onDraft(index > 0 ? JSON.stringify(choices[index - 1]) : '');
    return (
      <select {...common} onChange={(event) => choose(event.currentTarget.selectedIndex)}>
        <option value="">{field.default === undefined ? '' : `${toText(field.default)} (default)`}</option>
        {choices.map((value) => (
          <option key={toText(value)} selected={JSON.stringify(value) === draft}>
            {toText(value)}
          </option>
        ))}
      </select>
    );
  }
  const typed = { ...common, value: draft, placeholder: toText(field.default), onInput, autocomplete: 'off' };
  if (control === 'text') return <textarea {...typed} class="long" />;
  if (control === 'json')
    return (
      <textarea {...typed} placeholder={typed.placeholder || hintOf(field)} class="code" rows={1} spellcheck={false} />
    );
  return (
    <input
      type={(INPUT_TYPES[String(field.format)] ?? 'text') as 'text'}
      inputMode={control === 'number' ? 'decimal' : undefined}
      {...typed}
    />
  );
}

function Field(props: FieldProps): VNode {
  const { name, field, isRequired, isTechnical } = props;
  const id = useId();
  const control = controlOf(name, field);
  const title = isTechnical ? name : toText(field.title ?? name);
  const remark = [isTechnical && typesOf(field).join(' | '), isRequired && 'required'].filter(Boolean).join(' · ');
  const about = field.description && (
    <p id={`${id}-about`} class="about">
      {field.description}
    </p>
  );
  if (control === 'choices' || (control === 'choice' && !isTechnical && (field.enum?.length ?? 0) <= MAX_RADIOS)) {
    return (
      <fieldset class="field">
        <legend class="caption">
          <span>{title}</span>
          <small>{remark}</small>
        </legend>
        <Options {...props} />
        {about}
      </fieldset>
    );
  }
  return (
    <div class={`field ${control}`}>
      <div class="caption">
        <label for={id}>{title}</label>
        <small>{remark}</small>
      </div>
      <Input {...props} id={id} />
      {about}
    </div>
  );
}

interface FieldsProps {
  schema: JsonSchema;
  drafts: Drafts;
  onDrafts(drafts: Drafts): void;
  isTechnical?: boolean;
}

/** One control for each property of a schema. */
export function SchemaFields({ schema, drafts, onDrafts, isTechnical = false }: FieldsProps): VNode {
  return (
    <div class={isTechnical ? 'fields technical' : 'fields'}>
      {Object.entries(schema.properties ?? {}).map(([name, field]) => (
        <Field
          key={name}
          {...{ name, field, isTechnical }}
          isRequired={schema.required?.includes(name) ?? false}
          draft={draftOf(drafts, name)}
          onDraft={(text) => onDrafts({ ...drafts, [name]: text })}
        />
      ))}
    </div>
  );
}

interface AnswerFormProps {
  schema: JsonSchema;
  submitLabel?: string;
  /** Takes the values as JSON text. Its rejection is shown, and what was typed stays. */
  onSubmit(json: string): Promise<void>;
  children?: ComponentChildren;
}

/** A form that a person answers once. */
export function AnswerForm({ schema, submitLabel = 'Send', onSubmit, children }: AnswerFormProps): VNode {
  const [drafts, setDrafts] = useState<Drafts>({});
  const [state, setState] = useState<'open' | 'sending' | 'sent' | Error>('open');
  const submit = (event: Event): void => {
    event.preventDefault();
    setState('sending');
    onSubmit(valuesJson(schema, drafts)).then(() => setState('sent'), setState);
  };
  if (state === 'sent')
    return (
      <p class="notice good" role="status">
        Your answers were sent.
      </p>
    );
  // A sandboxed frame may forbid forms to be submitted, so the button does it by itself.
  const click = (event: Event): void => {
    event.preventDefault();
    if ((event.currentTarget as HTMLButtonElement).form?.reportValidity()) submit(event);
  };
  return (
    <form class="answer" onSubmit={submit}>
      <SchemaFields schema={schema} drafts={drafts} onDrafts={setDrafts} />
      {state instanceof Error && (
        <p class="notice bad" role="alert">
          {state.message}
        </p>
      )}
      <div class="actions">
        <button type="submit" class="primary" disabled={state === 'sending'} onClick={click}>
          {submitLabel}
        </button>
        {children}
      </div>
    </form>
  );
}

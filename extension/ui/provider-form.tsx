// Adds or edits a provider. A preset needs only a key; its other fields wait under "More options".
import type { TargetedEvent, VNode } from 'preact';
import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Api, Preset, Provider, ProviderDraft, ProviderSummary } from '../protocol.gen';
import { Field } from './field';
import { formatNumber } from './format';
import { request } from './host';
import { type MessageKey, t } from './i18n';
import { Icon } from './icon';
import { ProblemCard } from './problem-card';
import { settings } from './settings';
import { useAction } from './use-action';

const APIS: Record<Api, MessageKey> = { 'openai-chat': 'apiOpenai', anthropic: 'apiAnthropic' };

interface Props {
  saved?: ProviderSummary;
  onClose: () => void;
}

export function ProviderForm(props: Props): VNode {
  const [presets, setPresets] = useState<Preset[]>();
  const loading = useAction();
  useEffect(() => void loading.run(async () => setPresets(await request('provider.presets', {}))), []);
  return presets ? <Form {...props} presets={presets} /> : <ProblemCard problem={loading.problem} />;
}

function Form({ saved, onClose, presets }: Props & { presets: Preset[] }): VNode {
  const [preset, setPreset] = useState(saved ? undefined : presets[0]);
  const [draft, setDraft] = useState(() =>
    saved ? { name: saved.name, provider: saved.provider, key: null } : draftOf(preset),
  );
  const [models, setModels] = useState<string[]>([]);
  const [outcome, setOutcome] = useState('');
  const action = useAction();
  const form = useRef<HTMLFormElement>(null);
  useLayoutEffect(() => form.current?.querySelector<HTMLElement>('select, input')?.focus(), []);

  const { provider } = draft;
  const edit = (change: Partial<ProviderDraft>): void => {
    setDraft(current => ({ ...current, ...change }));
    setOutcome('');
  };
  const editProvider = (change: Partial<Provider>): void => edit({ provider: { ...provider, ...change } });
  const choose = (name: string): void => {
    const next = presets.find(each => each.name === name);
    setPreset(next);
    setModels([]);
    // The key goes too: one service's key must not be sent to another.
    edit(draftOf(next));
  };
  const attempt = (work: () => Promise<string>): void => {
    if (action.busy) return;
    setOutcome('');
    void action.run(async () => setOutcome(await work()));
  };
  const fetchModels = async (): Promise<string> => {
    const found = await request('provider.models', { draft });
    setModels(found);
    return t('modelsFound', formatNumber(found.length));
  };
  const test = async (): Promise<string> => {
    const { milliseconds, reply } = await request('provider.test', { draft });
    return t('testPassed', formatNumber(milliseconds), reply.slice(0, 200));
  };
  const save = (event: TargetedEvent): void => {
    event.preventDefault();
    void action.run(() => request('provider.save', { draft, makeDefault: false }).then(onClose));
  };

  const taken = !saved && draft.name in (settings.value?.providers ?? {});
  const hosted = Boolean(preset?.keyUrl);
  const address = (
    <Field label={t('fieldAddress')}>
      {field => (
        <input
          {...field}
          type="url"
          required
          placeholder="https://"
          value={provider.base_url}
          onInput={event => editProvider({ base_url: event.currentTarget.value.trim() })}
        />
      )}
    </Field>
  );
  const api = (
    <Field label={t('fieldApi')}>
      {field => (
        <select
          {...field}
          value={provider.api}
          onChange={event => editProvider({ api: event.currentTarget.value as Api })}
        >
          {Object.entries(APIS).map(([value, label]) => (
            <option key={value} value={value}>
              {t(label)}
            </option>
          ))}
        </select>
      )}
    </Field>
  );
  const keyHint = preset?.keyUrl ? (
    <>
      {t('keyHint')}{' '}
      <a href={preset.keyUrl} target="_blank" rel="noreferrer">
        {t('keyGet', preset.label)}
      </a>
    </>
  ) : (
    t(saved?.hasKey ? 'keyKept' : 'keyOptional')
  );

  return (
    <form class="form" ref={form} onSubmit={save} aria-label={t(saved ? 'providerEdit' : 'providerAdd', draft.name)}>
      {!saved && (
        <Field label={t('fieldService')}>
          {field => (
            <select {...field} value={preset?.name ?? ''} onChange={event => choose(event.currentTarget.value)}>
              {presets.map(({ name, label }) => (
                <option key={name} value={name}>
                  {label}
                </option>
              ))}
              <option value="">{t('serviceCustom')}</option>
            </select>
          )}
        </Field>
      )}
      {!hosted && address}
      {!preset && api}
      <Field label={t('fieldKey')} hint={keyHint}>
        {field => (
          <input
            {...field}
            type="password"
            autocomplete="off"
            required={hosted}
            value={draft.key ?? ''}
            onInput={event => edit({ key: event.currentTarget.value.trim() || null })}
          />
        )}
      </Field>
      <Field label={t('fieldModel')}>
        {field => (
          <>
            <input
              {...field}
              type="text"
              required
              spellcheck={false}
              value={provider.model}
              onInput={event => editProvider({ model: event.currentTarget.value.trim() })}
            />
            <button type="button" class="button" onClick={() => attempt(fetchModels)}>
              {t('modelsFetch')}
            </button>
          </>
        )}
      </Field>
      {models.length > 0 && (
        <Field label={t('modelsOffered')}>
          {field => (
            <select
              {...field}
              value={models.includes(provider.model) ? provider.model : ''}
              onChange={event => editProvider({ model: event.currentTarget.value })}
            >
              <option value="" disabled>
                {t('modelsChoose')}
              </option>
              {models.map(model => (
                <option key={model}>{model}</option>
              ))}
            </select>
          )}
        </Field>
      )}
      <details class="more">
        <summary>
          {t('moreOptions')}
          <Icon name="chevron" />
        </summary>
        <div class="form">
          {!saved && (
            <Field label={t('fieldName')} hint={taken && t('nameTaken')}>
              {field => (
                <input
                  {...field}
                  type="text"
                  value={draft.name}
                  onInput={event => edit({ name: event.currentTarget.value.trim() })}
                />
              )}
            </Field>
          )}
          {hosted && address}
          <Field label={t('fieldContext')} hint={t('contextHint')}>
            {field => (
              <input
                {...field}
                type="number"
                min={1}
                value={provider.context ?? ''}
                onInput={event => editProvider({ context: event.currentTarget.valueAsNumber || null })}
              />
            )}
          </Field>
          <Field label={t('fieldVision')} hint={t('visionHint')}>
            {field => (
              <select
                {...field}
                value={String(provider.vision ?? '')}
                onChange={({ currentTarget: { value } }) =>
                  editProvider({ vision: value ? value === 'true' : undefined })
                }
              >
                <option value="">{t('visionDefault')}</option>
                <option value="true">{t('visionYes')}</option>
                <option value="false">{t('visionNo')}</option>
              </select>
            )}
          </Field>
        </div>
      </details>
      <ProblemCard problem={action.problem} />
      <p class="outcome" role="status">
        {(action.busy || outcome) && <Icon name={action.busy ? 'spinner' : 'check'} />}
        {action.busy ? t('working') : outcome}
      </p>
      <div class="actions">
        <button type="submit" class="button primary">
          {t('save')}
        </button>
        <button type="button" class="button" onClick={() => form.current?.reportValidity() && attempt(test)}>
          {t('test')}
        </button>
        <button type="button" class="button quiet" onClick={onClose}>
          {t('cancel')}
        </button>
      </div>
    </form>
  );
}

/** The name is one that is free, so that adding never replaces a provider by accident. */
function draftOf(preset: Preset | undefined): ProviderDraft {
  const stem = preset?.name ?? 'custom';
  let name = stem;
  for (let number = 2; name in (settings.value?.providers ?? {}); number++) name = `${stem}-${number}`;
  const provider = {
    api: preset?.api ?? 'openai-chat',
    base_url: preset?.baseUrl ?? '',
    model: preset?.model ?? '',
    context: null,
  };
  return { name, provider, key: null };
}

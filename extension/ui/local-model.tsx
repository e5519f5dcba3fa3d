// The model that would answer on this computer: its name, its size and what it is fit for.
import type { VNode } from 'preact';
import { formatBytes } from './format';
import { t } from './i18n';
import { localModel } from './settings';

export function LocalModelFacts(): VNode | null {
  const model = localModel.value;
  if (!model) return null;
  if ('cause' in model) return <span class="hint">{`${model.cause} ${model.nextStep}`}</span>;
  const size = formatBytes(model.downloadBytes);
  return (
    <>
      <span class="hint">{t(model.downloaded ? 'localDownloaded' : 'localToDownload', model.name, size)}</span>
      {model.simple && <span class="hint caveat">{t('localSimple')}</span>}
    </>
  );
}

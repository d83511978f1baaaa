import type { ComponentChildren, VNode } from 'preact';
import { Refusal } from '../../remote/plain-reply.ts';
import { problemText } from '../text.ts';
import { Icon, type IconName } from './icon.tsx';

/** Stands where there is nothing to show, and says why. */
export function Empty({
  icon,
  title,
  children,
}: {
  icon?: IconName;
  title: string;
  children?: ComponentChildren;
}): VNode {
  return (
    <div class="empty">
      {icon && (
        <span class="empty-icon">
          <Icon name={icon} />
        </span>
      )}
      <strong>{title}</strong>
      {children}
    </div>
  );
}

export function Problem({ error }: { error: Error | undefined }): VNode | null {
  if (!error) return null;
  return (
    <div class={`notice bad ${error instanceof Refusal ? '' : 'unreachable'}`} role="alert">
      <Icon name="warning" />
      <span>
        {error instanceof Refusal && <strong>The command was refused. </strong>}
        {problemText(error)}
      </span>
    </div>
  );
}

// What Chromium has, and TypeScript does not yet declare.

interface Navigator {
  gpu?: { requestAdapter(): Promise<object | null> };
}

interface Window {
  showDirectoryPicker?(options: { mode: "readwrite" }): Promise<FileSystemDirectoryHandle>;
}

interface FileSystemHandle {
  queryPermission(options: { mode: "readwrite" }): Promise<PermissionState>;
  requestPermission(options: { mode: "readwrite" }): Promise<PermissionState>;
}

interface DataTransferItem {
  getAsFileSystemHandle?(): Promise<FileSystemHandle | null>;
}

declare class FileSystemObserver {
  constructor(onChange: () => void);
  observe(folder: FileSystemHandle, options: { recursive: boolean }): Promise<void>;
}

import {
  type DuckDBBlobValue,
  type DuckDBDateValue,
  DuckDBTypeId,
  type DuckDBValueConverter,
  type Json,
  JsonDuckDBValueConverter,
} from '@duckdb/node-api';
import { binaryCell, integerCell, singleFloatCell, timestampCell } from '../cells.js';

/** Replaces the driver's JSON form where ours differs. Lists and structs come back here for their members. */
export const toCell: DuckDBValueConverter<Json> = (value, type) => {
  if (value === null) return null;
  if (typeof value === 'bigint') return integerCell(value);
  switch (type.typeId) {
    case DuckDBTypeId.FLOAT:
      return singleFloatCell(value as number);
    case DuckDBTypeId.BLOB:
      return binaryCell((value as DuckDBBlobValue).bytes);
    case DuckDBTypeId.INTERVAL:
      return String(value);
    case DuckDBTypeId.DATE: {
      const { isFinite: isADay, days } = value as DuckDBDateValue;
      return isADay ? String(value) : `${days < 0 ? '-' : ''}infinity`;
    }
    case DuckDBTypeId.TIMESTAMP:
    case DuckDBTypeId.TIMESTAMP_S:
    case DuckDBTypeId.TIMESTAMP_MS:
    case DuckDBTypeId.TIMESTAMP_NS:
    case DuckDBTypeId.TIMESTAMP_TZ:
    case DuckDBTypeId.TIME_TZ:
      return timestampCell(String(value));
    default:
      return JsonDuckDBValueConverter(value, type, toCell);
  }
};

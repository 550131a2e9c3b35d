package io.snapfeed.iceberg.data;

import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.iceberg.parquet.ParquetSchemaUtil;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.Type;
import org.apache.parquet.schema.Type.Repetition;
import org.apache.parquet.schema.Types;
import org.jspecify.annotations.Nullable;

/**
 * Respells a Parquet file's types as Iceberg's reader expects them. The leaves keep their order and
 * their levels, so the pages mean the same.
 */
final class ParquetTypes {
  private ParquetTypes() {}

  /** Iceberg's reader runs past the ends of rows in the older forms of lists. */
  static MessageType modern(MessageType written) {
    return new MessageType(written.getName(), modernFields(written));
  }

  /**
   * Iceberg has no unsigned integers, and early writers of variants did not say that a group is
   * one.
   */
  static Type inIcebergsTerms(Type field, Set<Integer> variants) {
    if (field.isPrimitive()) {
      return isUnsigned(field) ? primitive(field, field.getRepetition(), null) : field;
    }
    GroupType group = field.asGroupType();
    return hasIdIn(variants, field)
        ? group(
            field,
            field.getRepetition(),
            LogicalTypeAnnotation.variantType((byte) 1),
            group.getFields())
        : group.withNewFields(
            group.getFields().stream().map(child -> inIcebergsTerms(child, variants)).toList());
  }

  static boolean hasIdIn(Set<Integer> ids, Type field) {
    return field.getId() != null && ids.contains(field.getId().intValue());
  }

  static Set<Integer> unsignedIds(MessageType file) {
    return file.getColumns().stream()
        .map(ColumnDescriptor::getPrimitiveType)
        .filter(leaf -> leaf.getId() != null && isUnsigned(leaf))
        .map(leaf -> leaf.getId().intValue())
        .collect(Collectors.toSet());
  }

  private static boolean isUnsigned(Type leaf) {
    return leaf.getLogicalTypeAnnotation()
            instanceof LogicalTypeAnnotation.IntLogicalTypeAnnotation integer
        && !integer.isSigned();
  }

  /** A repeated field of a struct is a list that is never null. */
  private static List<Type> modernFields(GroupType struct) {
    return struct.getFields().stream()
        .map(
            field ->
                field.isRepetition(Repetition.REPEATED)
                    ? list(field, Repetition.REQUIRED, element(field))
                    : modern(field, field.getRepetition()))
        .toList();
  }

  private static Type modern(Type field, Repetition repetition) {
    LogicalTypeAnnotation meaning = field.getLogicalTypeAnnotation();
    if (field.isPrimitive()) {
      // A column of the null type has no values, so any type reads it.
      boolean isNull = meaning instanceof LogicalTypeAnnotation.UnknownLogicalTypeAnnotation;
      return primitive(field, repetition, isNull ? null : meaning);
    }
    GroupType group = field.asGroupType();
    if (meaning instanceof LogicalTypeAnnotation.ListLogicalTypeAnnotation) {
      return list(field, repetition, element(ParquetSchemaUtil.determineListElementType(group)));
    } else if (meaning instanceof LogicalTypeAnnotation.MapLogicalTypeAnnotation
        || meaning instanceof LogicalTypeAnnotation.MapKeyValueTypeAnnotation) {
      GroupType entries = group.getType(0).asGroupType();
      return group(
          field,
          repetition,
          LogicalTypeAnnotation.mapType(),
          List.of(new GroupType(Repetition.REPEATED, entries.getName(), modernFields(entries))));
    }
    return group(field, repetition, meaning, modernFields(group));
  }

  private static Type element(Type written) {
    return modern(
        written,
        written.isRepetition(Repetition.OPTIONAL) ? Repetition.OPTIONAL : Repetition.REQUIRED);
  }

  private static Type list(Type field, Repetition repetition, Type element) {
    return group(
        field,
        repetition,
        LogicalTypeAnnotation.listType(),
        List.of(new GroupType(Repetition.REPEATED, "list", element)));
  }

  private static Type group(
      Type field,
      Repetition repetition,
      @Nullable LogicalTypeAnnotation meaning,
      List<Type> fields) {
    return withId(
        Types.buildGroup(repetition)
            .as(meaning)
            .addFields(fields.toArray(Type[]::new))
            .named(field.getName()),
        field.getId());
  }

  private static Type primitive(
      Type field, Repetition repetition, @Nullable LogicalTypeAnnotation meaning) {
    return withId(
        Types.primitive(field.asPrimitiveType().getPrimitiveTypeName(), repetition)
            .length(field.asPrimitiveType().getTypeLength())
            .as(meaning)
            .named(field.getName()),
        field.getId());
  }

  private static Type withId(Type field, Type.@Nullable ID id) {
    return id == null ? field : field.withId(id.intValue());
  }
}

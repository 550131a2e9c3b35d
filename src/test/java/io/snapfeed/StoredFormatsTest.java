package io.snapfeed;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.fields;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaField;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import com.tngtech.archunit.lang.ArchRule;
import com.tngtech.archunit.lang.conditions.ArchConditions;
import io.snapfeed.codec.StoredFormat;
import io.snapfeed.log.ChainHead;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Holds that a change to a working type cannot change what users have stored. */
class StoredFormatsTest {
  private static final ArchRule RULE =
      fields()
          .that()
          .areDeclaredInClassesThat()
          .areAnnotatedWith(StoredFormat.class)
          .and()
          .areNotStatic()
          .should(
              ArchConditions.<JavaField>have(
                  DescribedPredicate.describe(
                      "only types of the JDK, of event, or marked as a stored format",
                      field ->
                          field.getAllInvolvedRawTypes().stream()
                              .allMatch(StoredFormatsTest::isStable))));

  @StoredFormat
  private record ReachesAWorkingType(Map<String, List<ChainHead>> heads) {}

  @Test
  void aStoredFormatReachesNoWorkingType() {
    RULE.check(
        new ClassFileImporter()
            .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
            .importPackages("io.snapfeed"));
  }

  @Test
  void aWorkingTypeInsideACollectionIsFound() {
    assertThatThrownBy(
            () -> RULE.check(new ClassFileImporter().importClasses(ReachesAWorkingType.class)))
        .isInstanceOf(AssertionError.class)
        .hasMessageContaining("ReachesAWorkingType.heads");
  }

  private static boolean isStable(JavaClass type) {
    return type.isPrimitive()
        || type.getPackageName().startsWith("java.")
        || type.getPackageName().equals("io.snapfeed.event")
        || type.isAnnotatedWith(StoredFormat.class);
  }
}
